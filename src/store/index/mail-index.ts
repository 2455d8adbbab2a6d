import type { IdentifiedMessage } from "../../mail/email.ts";
import type { Counted, Grouping } from "../../mail/query/groups.ts";
import type { Query } from "../../mail/query/query.ts";
import type { Variant } from "../../mail/ranking/variants.ts";
import type { Glance } from "../../mail/triage/overview/glance.ts";
import type { Correspondence } from "./triage/correspondence.ts";

/** The messages of one account that are in any of these mailboxes and match the query. */
export interface Scope {
  account: string;
  mailboxes: string[];
  query: Query;
}

export interface Page {
  order: "newest" | "oldest" | "relevance";
  offset: number;
  limit: number;
  /** The accounts in which words are looked for inside attachments too. */
  files?: string[];
}

/** A message that a search for words found. */
export interface Hit extends IdentifiedMessage {
  /** The attachment that has words which the message itself lacks, with its text around them. */
  file?: { name: string; text: string };
  /** Each of the query's words that it has, in each form, the most telling first. */
  words?: { word: string; form: string; kind: Variant["kind"] }[];
}

/** A scope to rank. Its query includes `visible`, the account's `allowed_senders`. */
export interface RankedScope extends Scope {
  visible: Query;
}

export interface IndexStatus {
  messages: number;
  /** How many the provider has, as far as the sync knows. */
  expected: number;
  complete: boolean;
  /** How many the provider could not give, or gave without their text. A search may miss them. */
  unreadable?: number;
  lastSync: number | null;
  /** Why the last sync stopped short, if it did. */
  problem: string | null;
}

/**
 * Reads the index. Accounts are named by their `key`. `get` and `status` never throw; the others throw
 * `storage_error` when the index turns out to be lost, and the provider must then answer.
 */
export interface MailIndex {
  /** Those of these messages that the index has, with all the text it holds or only its start. */
  get(emailIds: string[], text?: "start"): IdentifiedMessage[];
  /** One page, with at least enough text for a snippet; with all of it where a query has words. */
  search(scopes: Scope[], page: Page): { emails: Hit[]; total: number };
  /**
   * One page of what the query probably means, for one scope an account: the best few dozen, exact or not, and then
   * the remaining exact matches. With `inexact`, only those that are no exact match.
   */
  rank(scopes: RankedScope[], page: Omit<Page, "order"> & { inexact?: boolean }): { emails: Hit[]; total: number };
  /** The matches of one scope, counted. */
  countBy(scope: Scope, grouping: Grouping, files: boolean): { counts: Counted[]; total: number };
  /** How many messages in these mailboxes have attachments that are still to be read. */
  unreadFiles(scope: Scope): number;
  /** The ids of the newest `limit` matches. */
  matchingIds(scope: Scope, limit: number): string[];
  /** The conversation, oldest first, with all the text the index holds. */
  thread(account: string, threadId: string): IdentifiedMessage[];
  /** The newest messages that arrived, or are dated, since a time. */
  glances(scope: Scope, since: number, limit: number): Glance[];
  /** Undefined before the first sync. It never throws. Of the `most` sent messages, none is read a second time. */
  correspondence(account: string, most?: number): Correspondence | undefined;
  /** Who took part in a message's conversation before it; null where its sender is no newcomer. It never throws. */
  participantsBefore(account: string, emailId: string): string[] | null;
  /** How many messages of these stores, or of all, the provider would not give at all. It never throws. */
  withheld(account: string, stores: string[] | null): number;
  status(account: string): IndexStatus;
}
