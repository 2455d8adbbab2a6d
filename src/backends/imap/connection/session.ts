import { noSuchMailbox } from "../../outcome.ts";
import type { Server } from "../../server.ts";
import { encodeName } from "../../spelling.ts";
import { codesOf, dataOf, listOf, type Reply, textOf } from "../protocol/response.ts";
import { bringsNews } from "../protocol/rows.ts";
import { astring, type Command, type Piece } from "../protocol/syntax.ts";
import { uidSets } from "../protocol/uid-set.ts";
import type { Wire } from "../protocol/wire.ts";
import { garbled, refused } from "./failures.ts";
import { MailboxCache } from "./mailbox-cache.ts";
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
/** A server may search and sort in silence, reading every message. Allow one more timeout per this many. */
const MESSAGES_PER_LIMIT = 25_000;
const MOST_LIMITS = 8;
/** A live server begins to answer within this time plus that of a sign-in, which measures the link. */
const PROMPT_MS = 1_000;
/** In a larger mailbox, a search may rightly take longer than that. */
export const QUICK_SEARCH = 5_000;
const SEARCHING = /^UID (SEARCH|SORT) /;

/** A connection and the mailbox it has open. The pool lends it to one task at a time. */
export class ImapSession {
  readonly quirks: Quirks;
  view: View | null = null;
  /** How many commands that change something it has sent. */
  changesSent = 0;
  cache = new MailboxCache();
  signInMs = 0;
  #identified = false;
  /** The server may have a mailbox open, whether or not `view` describes it. */
  #opened = false;

  constructor(
    readonly server: Server,
    readonly wire: Wire,
    readonly capabilities: ReadonlySet<string>,
    /** Namespace prefixes, the user's own first. */
    readonly prefixes: string[],
  ) {
    this.quirks = quirksOf(server.host, capabilities);
  }

  /** From here the connection counts as dead unless it answers promptly. */
  expectPromptAnswer(): void {
    this.wire.setDeadline(PROMPT_MS + this.signInMs);
  }

  /** Before a command that may be slow, or that cannot be repeated on another connection. */
  async #proveAlive(): Promise<void> {
    if (this.wire.hasDeadline) await this.wire.exchange(["NOOP"]);
  }

  name(mailbox: string): Piece {
    return astring(this.cache.spellings.get(mailbox) ?? encodeName(mailbox));
  }

  sets(uids: Iterable<number>): string[] {
    return uidSets(uids, this.quirks.messageLimit);
  }

  fetches(uids: Iterable<number>, items: string): string[] {
    return this.sets(uids).map((set) => `UID FETCH ${set} (UID${items && " "}${items})`);
  }

  openCommand(mailbox: string, access: Access = "read"): Command {
    this.#opened = true;
    const condstore = access === "sync" && this.quirks.condstore ? " (CONDSTORE)" : "";
    return [access === "write" ? "SELECT " : "EXAMINE ", this.name(mailbox), condstore];
  }

  /** To send before STATUS, which tells of an open mailbox as it was opened, even once another has taken its name. */
  leaveCommands(): Command[] {
    if (!this.#opened) return [];
    this.view = null;
    this.#opened = !this.capabilities.has("UNSELECT");
    return [this.#opened ? this.openCommand("INBOX") : "UNSELECT"];
  }

  /** Commands that change nothing, in one round trip. */
  async ask(commands: Command[], limitMs?: number): Promise<Reply[]> {
    if (this.#identified || !this.capabilities.has("ID")) return this.wire.exchange(commands, limitMs);
    // NetEase opens no mailbox until it has had an ID after the sign-in.
    this.#identified = true;
    return afterFirst(await this.wire.exchange(['ID ("name" "Postwright")', ...commands], limitMs));
  }

  /** One command that changes something. From here on the task is never repeated. */
  async tryChange(command: Command): Promise<Reply> {
    await this.#proveAlive();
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
    if (this.#searched(mailbox, commands) > QUICK_SEARCH) await this.#proveAlive();
    const { view } = this;
    // Dovecot damages its index of a mailbox that was made anew when a connection goes on using the old one.
    const lasting = mailbox === "INBOX" || this.quirks.gmail;
    if (access !== "read" || !lasting || view?.mailbox !== mailbox || Date.now() - view.openedAt > VIEW_MS) {
      return this.#open(mailbox, commands, access);
    }
    // Servers report others' changes when they please: some before these answers, some (Dovecot) after them.
    const all = await this.ask(["NOOP", ...commands], this.#limitFor(mailbox, commands));
    if (!all[0]?.ok || all.some((reply) => codesOf(reply, "UIDVALIDITY").length || /select/i.test(refusalOf(reply)))) {
      return this.#open(mailbox, commands, access);
    }
    const fetching = commands.every((command) => typeof command === "string" && command.startsWith("UID FETCH"));
    if (bringsNews(all, fetching)) return this.#open(mailbox, commands, access);
    return { view, replies: afterFirst(all) };
  }

  /** How many messages these commands make the server look through. */
  #searched(mailbox: string, commands: Command[]): number {
    const searching = commands.some((command) => SEARCHING.test(`${[command].flat()[0]}`));
    return searching ? (this.cache.sizes.get(mailbox) ?? 0) : 0;
  }

  #limitFor(mailbox: string, commands: Command[]): number {
    const size = this.#searched(mailbox, commands);
    return this.server.timeoutMs * Math.min(1 + Math.floor(size / MESSAGES_PER_LIMIT), MOST_LIMITS);
  }

  async #open(mailbox: string, commands: Command[], access: Access): Promise<{ view: View; replies: Reply[] }> {
    this.view = null;
    const limitMs = this.#limitFor(mailbox, commands);
    const [opened, ...replies] = await this.ask([this.openCommand(mailbox, access), ...commands], limitMs);
    if (!opened?.ok) throw await this.explain(mailbox, `open ${mailbox}`, opened?.text ?? "");
    const code = (name: string) => codesOf(opened, name).at(-1);
    const validity = code("UIDVALIDITY")?.trim();
    const exists = dataOf([opened], "EXISTS").at(-1)?.number;
    if (!validity || !/^\d+$/.test(validity) || exists === undefined) throw garbled(this.server);
    this.cache.sizes.set(mailbox, exists);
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

/** Drops the reply to a preparatory command. Its untagged responses are kept, since they may belong to the next. */
function afterFirst([first, ...rest]: Reply[]): Reply[] {
  if (first && rest[0]) rest[0].data = first.data.concat(rest[0].data);
  return rest;
}

const refusalOf = (reply: Reply): string => (reply.ok ? "" : reply.text);
