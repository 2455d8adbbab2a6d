import type { Database } from "../sqlite.ts";
import { accountRow } from "./accounts.ts";
import type { IndexStatus } from "./mail-index.ts";
import { LACKS, SyncState } from "./sync-state.ts";

export const NO_STATUS: IndexStatus = { messages: 0, expected: 0, complete: false, lastSync: null, problem: null };

/** `pending` counts the messages that a sync has still to fetch, wholly or in part. */
export function statusOf(db: Database, key: string): IndexStatus & { pending: number } {
  const account = accountRow(db, key);
  if (!account) return { ...NO_STATUS, pending: 0 };
  const held =
    db.get<{ n: number }>(
      "SELECT total(total) AS n FROM shelves JOIN tallies ON shelf = id WHERE account = ?",
      account.id,
    )?.n ?? 0;
  const syncStates = SyncState.all(db, account.id);
  const lacking = (lack: number) =>
    db.get<{ n: number }>(
      "SELECT count(*) AS n FROM wanted WHERE mailbox IN (SELECT id FROM mailboxes WHERE account = ?) AND lack = ?",
      account.id,
      lack,
    )?.n ?? 0;
  const missing = lacking(LACKS.message);
  const pending = missing + lacking(LACKS.text);
  const unreadable = lacking(LACKS.unreadable);
  const listed = account.mailboxes !== null && syncStates.every((syncState) => syncState.progress()?.cursor !== null);
  return {
    messages: held,
    expected: held + missing,
    pending,
    unreadable,
    complete: listed && pending === 0,
    lastSync: account.lastSync,
    problem:
      account.problem ??
      (unreadable > 0 ? `${unreadable} message(s) could not be read in full, so a search may miss them.` : null),
  };
}

export function countWithheld(db: Database, account: number, stores: string[] | null): number {
  const sql = `SELECT count(*) AS n FROM mailboxes b CROSS JOIN wanted w ON w.mailbox = b.id AND lack = ${LACKS.unreadable}
    WHERE account = ?1 AND (?2 IS NULL OR name IN (SELECT value FROM json_each(?2)))
      AND NOT EXISTS (SELECT 1 FROM places WHERE mailbox = b.id AND key = w.key)`;
  return db.get<{ n: number }>(sql, account, stores && JSON.stringify(stores))?.n ?? 0;
}
