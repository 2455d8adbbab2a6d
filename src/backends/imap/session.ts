import { noSuchMailbox } from "../outcome.ts";
import type { Server } from "../server.ts";
import { garbled, refused } from "./failures.ts";
import { codesOf, dataOf, listOf, type Reply, textOf } from "./protocol/response.ts";
import { bringsNews } from "./protocol/rows.ts";
import { astring, type Command, encodeName, type Piece } from "./protocol/syntax.ts";
import { uidSets } from "./protocol/uid-set.ts";
import type { Wire } from "./protocol/wire.ts";
import { type Quirks, quirksOf } from "./quirks.ts";

/** A mailbox as the server described it on opening. */
export interface View {
  mailbox: string;
  validity: string;
  exists: number;
  uidNext: number | null;
  modseq: string | null;
  writable: boolean;
  /** In lower case; `\*` stands for any keyword. Null where the server does not say. */
  permanentFlags: string[] | null;
  openedAt: number;
}

/**
 * - `read` reuses an open mailbox that cannot be deleted.
 * - `sync` opens it anew, for its current counters.
 * - `write` opens it anew, so that no change rests on an old UIDVALIDITY.
 */
export type Access = "read" | "sync" | "write";

/** Not every server tells a connection that its mailbox was renamed or made anew. */
const VIEW_MS = 60_000;

/** A connection and the mailbox it has open. The pool lends it to one task at a time. */
export class Session {
  readonly quirks: Quirks;
  view: View | null = null;
  /** How many commands that change something it has sent. */
  changesSent = 0;
  /** How the server spells the names that it does not spell by the rules. */
  spellings = new Map<string, string>();
  #identified = false;

  constructor(
    readonly server: Server,
    readonly wire: Wire,
    readonly capabilities: ReadonlySet<string>,
    /** Namespace prefixes, the user's own first. */
    readonly prefixes: string[],
  ) {
    this.quirks = quirksOf(server.host, capabilities);
  }

  name(mailbox: string): Piece {
    return astring(this.spellings.get(mailbox) ?? encodeName(mailbox));
  }

  sets(uids: Iterable<number>): string[] {
    return uidSets(uids, this.quirks.messageLimit);
  }

  fetches(uids: Iterable<number>, items: string): string[] {
    return this.sets(uids).map((set) => `UID FETCH ${set} (UID${items && " "}${items})`);
  }

  openCommand(mailbox: string, access: Access = "read"): Command {
    const condstore = access === "sync" && this.quirks.condstore ? " (CONDSTORE)" : "";
    return [access === "write" ? "SELECT " : "EXAMINE ", this.name(mailbox), condstore];
  }

  /** Commands that change nothing, in one round trip. */
  async ask(commands: Command[]): Promise<Reply[]> {
    if (this.#identified || !this.capabilities.has("ID")) return this.wire.exchange(commands);
    // NetEase opens no mailbox until it has had an ID after the sign-in.
    this.#identified = true;
    return (await this.wire.exchange(['ID ("name" "Postwright")', ...commands])).slice(1);
  }

  /** One command that changes something. From here on the task is never repeated. */
  async tryChange(command: Command): Promise<Reply> {
    if (this.wire.failure) throw this.wire.failure;
    this.changesSent++;
    return (await this.wire.exchange([command]))[0] as Reply;
  }

  async change(command: Command, action: string): Promise<Reply> {
    return this.assertOk([await this.tryChange(command)], action)[0] as Reply;
  }

  assertOk(replies: Reply[], action: string): Reply[] {
    const refusal = replies.find((reply) => !reply.ok);
    if (refusal) throw refused(this.server, action, refusal.text);
    return replies;
  }

  /** Runs reading commands on the mailbox as it is now, as a rule in one round trip. */
  async read(mailbox: string, commands: Command[], access: Access = "read"): Promise<{ view: View; replies: Reply[] }> {
    const { view } = this;
    // Dovecot damages its index of a mailbox that was made anew when a connection goes on using the old one.
    const lasting = mailbox === "INBOX" || this.quirks.gmail;
    if (access !== "read" || !lasting || view?.mailbox !== mailbox || Date.now() - view.openedAt > VIEW_MS) {
      return this.#open(mailbox, commands, access);
    }
    // Servers report others' changes when they please: some before these answers, some (Dovecot) after them.
    const all = await this.ask(["NOOP", ...commands]);
    if (!all[0]?.ok || all.some((reply) => codesOf(reply, "UIDVALIDITY").length || /select/i.test(refusalOf(reply)))) {
      return this.#open(mailbox, commands, access);
    }
    const fetching = commands.every((command) => typeof command === "string" && command.startsWith("UID FETCH"));
    if (bringsNews(all, fetching)) return this.#open(mailbox, commands, access);
    // What came before NOOP's completion may belong to the command after it.
    if (all[1]) all[1].data = all[0].data.concat(all[1].data);
    return { view, replies: all.slice(1) };
  }

  async #open(mailbox: string, commands: Command[], access: Access): Promise<{ view: View; replies: Reply[] }> {
    this.view = null;
    const [opened, ...replies] = await this.ask([this.openCommand(mailbox, access), ...commands]);
    if (!opened?.ok) throw await this.explain(mailbox, `open ${mailbox}`, opened?.text ?? "");
    const code = (name: string) => codesOf(opened, name).at(-1);
    const validity = code("UIDVALIDITY")?.trim();
    const exists = dataOf([opened], "EXISTS").at(-1)?.number;
    if (!validity || !/^\d+$/.test(validity) || exists === undefined) throw garbled(this.server);
    this.view = {
      mailbox,
      validity,
      exists,
      uidNext: Number(code("UIDNEXT")) || null,
      modseq: (this.quirks.condstore && code("HIGHESTMODSEQ")?.match(/^[1-9]\d*$/)?.[0]) || null,
      writable: access === "write" && code("READ-ONLY") === undefined,
      permanentFlags: code("PERMANENTFLAGS")?.toLowerCase().split(/[() ]/).filter(Boolean) ?? null,
      openedAt: Date.now(),
    };
    return { view: this.view, replies };
  }

  /** Why a command on this mailbox was refused. Only LIST can tell a missing mailbox from a passing fault. */
  async explain(mailbox: string, action: string, text: string): Promise<Error> {
    if (/\[(NONEXISTENT|TRYCREATE)\]/i.test(text)) return noSuchMailbox(mailbox);
    const failure = refused(this.server, action, text);
    if (mailbox === "INBOX" || failure.code === "rate_limited") return failure;
    const replies = await this.ask([['LIST "" ', this.name(mailbox)]]);
    const holdsMail = dataOf(replies, "LIST").some(
      ({ values }) => !listOf(values?.[0]).some((flag) => /^\\(noselect|nonexistent)$/i.test(textOf(flag))),
    );
    return replies[0]?.ok && !holdsMail ? noSuchMailbox(mailbox) : failure;
  }
}

const refusalOf = (reply: Reply): string => (reply.ok ? "" : reply.text);
