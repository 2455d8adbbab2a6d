import { groupBy } from "../../../src/batches.ts";
import { type Copy, isLive, tokenIn } from "./holdings.ts";

export type Complain = (rule: string, detail: string) => void;

type Version = Pick<Copy, "recipient">;

/** What a call, or the other client, has asked to happen to one message. */
export interface Permit {
  token: string;
  /** It may show up in these mailboxes, and then leave the others. */
  to?: string[];
  /** These Maildir flags may change. */
  flags?: string;
  /** It is replied to. If that call cannot mark it as answered, the job that files the reply does so later. */
  answered?: boolean;
  erase?: boolean;
  /** It is a draft that is sent. That job also removes the version which was delivered. */
  wasDelivered?(version: Version): boolean;
  /** It is a draft that gets this new version, which may be sent and gone before anyone sees it. */
  version?: Version;
  /** What the answer said has happened: checked unless something else was at work on the message. */
  claim?: { what: string; holds(copies: Copy[]): boolean };
  /** Set where the server may still obey after the call has ended. */
  until?: number;
}

const describe = (copies: Copy[]) => copies.map(({ mailbox, flags }) => `${mailbox}[${flags}]`).join(" ") || "nowhere";

/** Compares what the server holds after each round with what it held before. Sent belongs to the judge of sends. */
export class MailJudge {
  /** Each id that the product has given, and the message that it first meant. */
  readonly ids = new Map<string, string>();
  /** Messages that have at some time been there twice, or not at all, so that an id of theirs may rightly be gone. */
  readonly unsteady = new Set<string>();
  claimsChecked = 0;
  private held = new Map<string, Copy[]>();
  private permits: Permit[] = [];
  private readonly answered = new Set<string>();
  private readonly sentDrafts = new Map<string, (version: Version) => boolean>();

  constructor(
    private readonly sent: string,
    private readonly complain: Complain,
  ) {}

  copiesOf(token: string): Copy[] {
    return (this.held.get(token) ?? []).filter(isLive);
  }

  tokensIn(...mailboxes: string[]): string[] {
    return [...this.held.keys()]
      .filter((token) => this.copiesOf(token).some(({ mailbox }) => mailboxes.includes(mailbox)))
      .sort();
  }

  /** The id that an assistant would have: the first it was given, or the last. */
  idOf(token: string, which: 0 | -1): string | undefined {
    return [...this.ids].filter(([, meant]) => meant === token).at(which)?.[0];
  }

  permit(permit: Permit): Permit {
    this.permits.push(permit);
    if (permit.wasDelivered) this.sentDrafts.set(permit.token, permit.wasDelivered);
    if (permit.answered) this.answered.add(permit.token);
    return permit;
  }

  noteId(id: string, token: string | undefined): void {
    const meant = this.ids.get(id) ?? token;
    if (!token) return;
    if (meant !== token) this.complain("an id never means another message", `${id} was ${meant} and is now ${token}`);
    this.ids.set(id, meant);
  }

  noteEmails(emails: { email_id: string; mailbox: string; body?: string; snippet: string | null }[] = []): void {
    for (const { email_id, mailbox, body, snippet } of emails) {
      const token = tokenIn(body ?? snippet);
      // A sent draft's copy has the draft's text, but is a message of its own.
      if (mailbox !== this.sent || this.ids.has(email_id)) this.noteId(email_id, token);
    }
  }

  review(holdings: Copy[]): void {
    const now = groupBy(
      holdings.filter(({ mailbox }) => mailbox !== this.sent),
      ({ token }) => token,
    );
    const permits = groupBy(this.permits, ({ token }) => token);
    for (const token of new Set([...this.held.keys(), ...now.keys(), ...permits.keys()])) {
      this.compare(token, this.held.get(token) ?? [], now.get(token) ?? [], permits.get(token) ?? []);
    }
    this.held = now;
    this.permits = this.permits.filter(({ until = 0 }) => until > Date.now());
    for (const permit of this.permits) permit.claim = undefined;
  }

  private compare(token: string, before: Copy[], after: Copy[], permits: Permit[]): void {
    const complain = (rule: string, more = "") =>
      this.complain(rule, `${token} went from ${describe(before)} to ${describe(after)}${more}`);
    const [was, is] = [before.filter(isLive), after.filter(isLive)];
    const wasDelivered = this.sentDrafts.get(token);
    const versions = [...was, ...permits.flatMap(({ version }) => version ?? [])];
    const mayErase = permits.some(({ erase }) => erase) || (wasDelivered !== undefined && versions.some(wasDelivered));
    const mayEnter = permits.flatMap(({ to = [] }) => to);
    const owed = this.answered.has(token) && was.some(({ flags }) => !flags.includes("R")) ? "R" : "";
    const mayChange = permits.map(({ flags = "" }) => flags).join("") + owed;
    if (is.length !== 1) this.unsteady.add(token);

    // What another program has only marked for deletion must survive too.
    if (!mayErase && (was.length > 0 ? is.length === 0 : after.length < before.length)) {
      complain("no message is lost");
      return;
    }
    const shape = ({ mailbox, flags }: Copy) => [
      mailbox,
      [...flags].filter((flag) => !mayChange.includes(flag)).join(""),
    ];
    const mayLeave = mayErase || mayEnter.length > 0;
    const explained = is.every((copy) => {
      const [mailbox, flags] = shape(copy);
      const placed = mayEnter.includes(mailbox) || was.some((old) => old.mailbox === mailbox);
      return placed && (was.length === 0 || was.some((old) => shape(old)[1] === flags));
    });
    const count = is.length - was.length;
    if (!explained || (count < 0 && !mayLeave) || count > mayEnter.length) complain("only what was named is changed");

    const [{ claim } = {} as Permit, ...rivals] = permits;
    if (!claim || rivals.length > 0) return;
    this.claimsChecked++;
    if (!claim.holds(is)) complain("an answer is true", `, but the answer was: ${claim.what}`);
  }
}
