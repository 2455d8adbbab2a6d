import type { FlagChange, Imported, Outcome, Saved } from "../../backends/backend.ts";
import { Failure, toFailure } from "../../failure.ts";
import { log } from "../../log.ts";
import type { Outgoing } from "../../mail/compose/draft.ts";
import type { IdentifiedMessage, Placement, Ref } from "../../mail/email.ts";
import type { Mailbox } from "../../mail/mailbox.ts";
import type { Account } from "../account.ts";
import { fetchEmails, lookUp } from "../find/provider-search.ts";
import { recordErased, recordMoves } from "../ids/places.ts";
import { type Internals, internalsOf } from "../internals.ts";

/** A message to change, as it stands now. A draft's replaced version has no id any more. */
export interface Placed {
  emailId?: string;
  placement: Placement;
}

/** After these the provider may or may not have acted. */
export const isUnsure = (failure: Failure): boolean =>
  ["timeout", "connection_failed", "storage_error", "internal_error"].includes(failure.code);

/**
 * For bookkeeping after the provider has acted. If the disk is full the answer must still be the truth, and what was
 * not written down is found again by looking.
 */
export function quietly<T>(record: () => T): T | undefined {
  try {
    return record();
  } catch (error) {
    log(`Could not record a change: ${toFailure(error).reason}`);
    return undefined;
  }
}

export function assertWritable(account: Account): void {
  const { mode, name } = account;
  internalsOf(account).assertCurrent();
  if (mode !== "read") return;
  throw new Failure(
    "not_allowed",
    `Account ${name} is in read mode, so nothing in it can be changed or drafted`,
    "Its owner can change `mode` in the config",
  );
}

/** Whether the account can be given mail from another. */
export const canImport = (account: Account): boolean => internalsOf(account).backend.importMessage !== undefined;

const refsOf = (messages: Placed[]) => messages.map(({ placement }) => placement.ref);

/** The messages that have an id and were changed, each with what the provider answered. */
function succeeded<T>(messages: Placed[], outcomes: Outcome<T>[]) {
  return messages.flatMap(({ emailId, placement }, i) => {
    const outcome = outcomes[i];
    return emailId && outcome?.ok ? [{ emailId, before: placement, after: outcome.value }] : [];
  });
}

/**
 * The only caller of a back end's changing methods. It exists only where the mode allows changes, and each method
 * records its outcome in the ids and the index. Where the outcome is unclear it marks the mailboxes for the next sync.
 */
export class Writer {
  readonly #internals: Internals;

  constructor(private readonly account: Account) {
    assertWritable(account);
    this.#internals = internalsOf(account);
  }

  async setFlags(messages: Placed[], change: FlagChange): Promise<Outcome<Placement>[]> {
    const { backend, cache } = this.#cleared();
    const outcomes = await backend.setFlags(refsOf(messages), change);
    cache.placed(succeeded(messages, outcomes).map(({ emailId, after }) => ({ emailId, placement: after })));
    return outcomes;
  }

  async move(messages: Placed[], from: string, to: string): Promise<Outcome<Placement | null>[]> {
    const { backend, cache } = this.#cleared();
    const outcomes = await this.#staleOnFailure([from, to], backend.move(refsOf(messages), from, to));
    const moves = succeeded(messages, outcomes).map(({ emailId, before, after }) => ({
      emailId,
      from: before.ref,
      to: after,
    }));
    const recorded = quietly(() => {
      recordMoves(this.account, moves);
      return true;
    });
    if (!recorded || outcomes.some((outcome) => !outcome.ok && isUnsure(outcome.failure))) cache.invalidate([from, to]);
    else if (outcomes.some((outcome, i) => outcome.ok && !(outcome.value && messages[i]?.emailId)))
      cache.invalidate([to]);
    return outcomes;
  }

  async erase(messages: Placed[]): Promise<Outcome<null>[]> {
    const { backend, cache } = this.#cleared();
    const mailboxes = [...new Set(refsOf(messages).map(({ mailbox }) => mailbox))];
    const outcomes = await this.#staleOnFailure(mailboxes, backend.erase(refsOf(messages)));
    const emailIds = succeeded(messages, outcomes).map(({ emailId }) => emailId);
    quietly(() => recordErased(this.account, emailIds));
    if (outcomes.some((outcome) => !outcome.ok)) cache.invalidate(mailboxes);
    return outcomes;
  }

  /** Follow it with `readBack`, which gives the message its id. */
  async append(mailbox: Mailbox, message: Outgoing, flags: string[]): Promise<Saved> {
    return this.#staleOnFailure([mailbox.name], this.#cleared().backend.append(mailbox.name, message, flags));
  }

  /** The same for mail from another account, where `canImport`. */
  async importMessage({ name }: Mailbox, message: Imported): Promise<Ref | null> {
    const { backend } = this.#cleared();
    const ref = backend.importMessage && (await this.#staleOnFailure([name], backend.importMessage(name, message)));
    if (!ref) this.expectChangeIn(name);
    return ref ?? null;
  }

  /** Reads what has just been stored, at its ref or else by its Message-ID, and shows it in the index. */
  async readBack(mailbox: Mailbox, wanted: Ref | { messageId: string }): Promise<IdentifiedMessage[]> {
    const reading =
      "messageId" in wanted
        ? lookUp(this.account, mailbox, { kind: "messageId", id: wanted.messageId }, "text")
        : fetchEmails(this.account, [wanted], "text");
    const emails = await this.#staleOnFailure([mailbox.name], reading);
    if (emails.length > 0) this.#internals.cache.added(emails);
    else this.expectChangeIn(mailbox.name);
    return emails;
  }

  async createMailbox(name: string): Promise<void> {
    return this.#cleared()
      .backend.createMailbox(name)
      .finally(() => this.expectChangeIn(name));
  }

  /** If the sync has the mailbox open meanwhile, Dovecot on Maildir renames its lock file too, and hangs on it. */
  async renameMailbox(name: string, newName: string): Promise<void> {
    return this.#cleared()
      .cache.undisturbed(name, () => this.#cleared().backend.renameMailbox(name, newName))
      .finally(() => this.expectChangeIn(name, newName));
  }

  async deleteMailbox(name: string): Promise<void> {
    return this.#cleared()
      .backend.deleteMailbox(name)
      .finally(() => this.expectChangeIn(name));
  }

  /** For a change that only a sync can tell, such as the Sent copy that a provider files itself. */
  expectChangeIn(...mailboxes: string[]): void {
    this.#internals.cache.invalidate(mailboxes);
  }

  /** A long change outlasts edits to the config, so each of its steps asks again. */
  #cleared(): Internals {
    assertWritable(this.account);
    return this.#internals;
  }

  #staleOnFailure<T>(mailboxes: string[], work: Promise<T>): Promise<T> {
    return work.catch((error) => {
      this.expectChangeIn(...mailboxes);
      throw error;
    });
  }
}
