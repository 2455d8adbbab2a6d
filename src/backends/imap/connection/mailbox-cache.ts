/** What all of an account's connections have learnt. */
export class MailboxCache {
  /** How the server spells the names that it does not spell by the rules. */
  readonly spellings = new Map<string, string>();
  /** How many messages each mailbox held when it was last opened. */
  readonly sizes = new Map<string, number>();
  /** The last order of a large mailbox that the server worked out, and the question and state that it holds for. */
  sorted: { stamp: string; uids: number[] } | null = null;
}
