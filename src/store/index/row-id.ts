import type { Database } from "../sqlite.ts";

/**
 * A message's row id is its account, then its date in seconds counted backwards, then a slot within that second:
 * 53 bits in all. So every table and full-text list is already sorted newest first, and an account is one range of it.
 */
const SLOTS = 2 ** 10;
const SECONDS = 2 ** 33;
/** Leaves room for the overflow of the last second. */
const LAST_SECOND = SECONDS - 2 ** 20;

export const MAX_ACCOUNTS = 2 ** 10 - 1;

function rangeOf(account: number): { first: number; last: number } {
  const first = account * SECONDS * SLOTS;
  return { first, last: first + (SECONDS * SLOTS - 1) };
}

/** No message of this date or later has a higher id. */
function lastIdSince(account: number, date: number): number {
  return rangeOf(account).last - Math.min(Math.max(Math.floor(date / 1000), 0), LAST_SECOND) * SLOTS;
}

/** Of messages with equal dates, the one added later counts as newer. A full second spills into the next. */
export function freeId(db: Database, account: number, date: number): number {
  for (let last = lastIdSince(account, date); ; last -= SLOTS) {
    const first = last - SLOTS + 1;
    const taken = db.get<{ id: number }>("SELECT id FROM messages WHERE id BETWEEN ? AND ? LIMIT 1", first, last);
    if (!taken) return last;
    if (taken.id > first) return taken.id - 1;
  }
}

/** SQL for "belongs to this account". Written out, since the driver binds large numbers as floats, which FTS5 ignores. */
export function within(column: string, account: number, since?: number): string {
  const { first, last } = rangeOf(account);
  return `${column} BETWEEN ${first} AND ${since === undefined ? last : lastIdSince(account, since)}`;
}
