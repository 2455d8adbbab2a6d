import type { IdentifiedMessage, Placement, Ref } from "../mail/email.ts";
import type { Mailbox } from "../mail/mailbox.ts";

/** Lets a call go on without the provider. */
export interface Fallback {
  /** The provider has stopped answering, so a watch that hears nothing proves nothing. */
  silent: boolean;
  /** Runs the checks, and says whether the provider answered them in time. */
  wait(checks: () => Promise<void>): Promise<boolean>;
  /** Told of each mailbox that counts as covered without its check. */
  onStale(checkedAt: number): void;
}

/** Keeps one account's index true to its provider. None of these throws: a broken index only makes calls slower. */
export interface IndexCache {
  /** The provider's mailboxes as last synced, when a running sync keeps that current; else null. */
  mailboxes(): Mailbox[] | null;
  /** The same, however old. */
  lastMailboxes(): { mailboxes: Mailbox[]; syncedAt: number } | null;
  /** When each message's mailbox was last checked, and whether a search would take that for fresh. */
  lastChecks(placements: Placement[], silent: boolean): ({ time: number; fresh: boolean } | undefined)[];
  /** Where the provider's own numbers pointed at the last sync. It reads the whole mailbox's rows. */
  numbered(mailbox: string, numbers: number[]): (Ref | null)[];
  /**
   * Those of these mailboxes that the index can answer for: wholly synced (with text, if `text`) and fresh enough,
   * after a quick check with the provider where one is due. `named` mailboxes are checked unless they are watched.
   */
  covered(mailboxes: Mailbox[], need: { text: boolean; named: boolean }, fallback?: Fallback): Promise<Set<string>>;

  /** Runs `work`, which may throw, while no sync is in this mailbox. It does not wait long for one that is. */
  undisturbed(mailbox: string, work: () => Promise<void>): Promise<void>;

  /** What a call has just learnt or changed, so that it shows at once. */
  placed(changes: { emailId: string; placement: Placement }[]): void;
  /** New messages, or new content under a known id. */
  added(emails: IdentifiedMessage[]): void;
  removed(emailIds: string[]): void;
  /** These mailboxes, or the list of mailboxes, changed in a way that only a sync can tell. */
  invalidate(mailboxes: string[]): void;
}
