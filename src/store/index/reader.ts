import { groupBy } from "../../batches.ts";
import { Failure, messageOf } from "../../failure.ts";
import type { Database } from "../sqlite.ts";
import { type AccountRow, accountRow } from "./accounts.ts";
import { readEmails } from "./emails.ts";
import { type IndexFile, isDamage } from "./file.ts";
import type { MailIndex, Scope } from "./mail-index.ts";
import { placeOf } from "./places.ts";
import { exactPage, type Part, plansOf, rankedPage } from "./ranking/pages.ts";
import { within } from "./row-id.ts";
import { countBy } from "./search/groups.ts";
import { count, filterOf } from "./search/plan.ts";
import { findPage } from "./search/search.ts";
import { countWithheld, NO_STATUS, statusOf } from "./status.ts";
import { findThread } from "./threads.ts";
import { correspondenceOf, participantsBefore } from "./triage/correspondence.ts";
import { glancesSince } from "./triage/glances.ts";

const rebuilding = () => new Failure("storage_error", "The index was lost and is being rebuilt", "Try again");

/** An index that was lost a moment ago must not answer "no mail". */
function syncedAccount(db: Database, key: string): number {
  const account = accountRow(db, key);
  if (!account?.mailboxes) throw rebuilding();
  return account.id;
}

/** Each account's part of a search. */
function partsOf(db: Database, scopes: Scope[], files: string[] = []): Part[] {
  const byAccount = groupBy(
    scopes.filter((scope) => scope.mailboxes.length > 0),
    (scope) => scope.account,
  );
  return [...byAccount].map(([key, own]) => ({
    source: { account: syncedAccount(db, key), files: files.includes(key) },
    scopes: own,
  }));
}

export function readIndex(file: IndexFile): MailIndex {
  /** One snapshot, so that a page and its total agree while a sync writes. */
  function read<T>(work: (db: Database) => T): T {
    try {
      return file.use((db) => {
        db.run("BEGIN");
        try {
          return work(db);
        } finally {
          if (db.handle.isTransaction) db.run("ROLLBACK");
        }
      });
    } catch (error) {
      throw isDamage(error) ? rebuilding() : error;
    }
  }

  /** For what a result can do without. */
  function ifSynced<T>(key: string, work: (db: Database, account: AccountRow) => T, otherwise: T): T {
    try {
      if (!file.exists()) return otherwise;
      return read((db) => {
        const account = accountRow(db, key);
        return account?.mailboxes ? work(db, account) : otherwise;
      });
    } catch {
      return otherwise;
    }
  }

  return {
    get(emailIds, text) {
      try {
        if (!file.exists()) return [];
        return read((db) => {
          const ids = emailIds.flatMap((emailId) => placeOf(db, emailId)?.id ?? []);
          return readEmails(db, ids, text ?? "whole");
        });
      } catch {
        // The provider has them, and `status` has the reason.
        return [];
      }
    },

    search(scopes, page) {
      if (scopes.every((scope) => scope.mailboxes.length === 0)) return { emails: [], total: 0 };
      return read((db) => exactPage(db, partsOf(db, scopes, page.files), page));
    },

    rank: (scopes, page) =>
      read((db) => {
        const parts = scopes.flatMap((scope) =>
          partsOf(db, [scope], page.files).map((part) => ({
            ...part,
            source: { ...part.source, visible: scope.visible },
          })),
        );
        return rankedPage(db, parts, page);
      }),

    countBy: (scope, grouping, files) =>
      read((db) => {
        const plans = plansOf(db, partsOf(db, [scope], files ? [scope.account] : []));
        const { total } = findPage(db, plans, { order: "newest", offset: 0, limit: 0 });
        return { counts: plans.flatMap((plan) => countBy(db, plan, grouping)), total };
      }),

    unreadFiles: (scope) =>
      read((db) => {
        const { condition, values } = filterOf(db, syncedAccount(db, scope.account), [scope]);
        return count(db, `FROM unread_files u CROSS JOIN messages m ON m.id = u.id WHERE ${condition}`, values);
      }),

    matchingIds: (scope, limit) =>
      read((db) => {
        const { ids } = findPage(db, plansOf(db, partsOf(db, [scope])), { order: "newest", offset: 0, limit });
        const sql = "SELECT email_id AS id FROM json_each(?) j CROSS JOIN places p ON p.id = j.value";
        return db.all<{ id: string }>(sql, JSON.stringify(ids)).map(({ id }) => id);
      }),

    thread: (key, threadId) =>
      read((db) => {
        const account = syncedAccount(db, key);
        const sql = `SELECT id FROM places WHERE thread = ? AND ${within("id", account)} ORDER BY id DESC`;
        const ids = db.all<{ id: number }>(sql, findThread(db, account, threadId) ?? null).map(({ id }) => id);
        return readEmails(db, ids, "whole");
      }),

    glances: (scope, since, limit) =>
      read((db) => glancesSince(db, syncedAccount(db, scope.account), scope, since, limit)),
    correspondence: (key, most) => ifSynced(key, (db, account) => correspondenceOf(db, account, most), undefined),
    participantsBefore: (key, emailId) => ifSynced(key, (db, { id }) => participantsBefore(db, id, emailId), []),
    withheld: (key, stores) => ifSynced(key, (db, { id }) => countWithheld(db, id, stores), 0),

    status(key) {
      try {
        if (!file.exists()) return NO_STATUS;
        const { pending: _, ...status } = read((db) => statusOf(db, key));
        return status;
      } catch (error) {
        return { ...NO_STATUS, problem: messageOf(error) };
      }
    },
  };
}
