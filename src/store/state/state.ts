import { join } from "node:path";
import { Failure, messageOf } from "../../failure.ts";
import { type Database, openDatabase } from "../sqlite.ts";
import { ApprovalTokens } from "./approval-tokens.ts";
import { Changes } from "./changes.ts";
import { Ids } from "./ids.ts";
import { Jobs } from "./jobs.ts";
import { Previews } from "./previews.ts";
import { Rules } from "./rules.ts";
import { STATE_MIGRATIONS } from "./schema.ts";
import { Sends } from "./sends.ts";
import { Snoozes } from "./snoozes.ts";
import { Tickets } from "./tickets.ts";
import { Unsubscribes } from "./unsubscribes.ts";

/** What cannot be rebuilt from the provider. Accounts are named by their `key`. */
export interface StateStore {
  ids: Ids;
  sends: Sends;
  approvalTokens: ApprovalTokens;
  changes: Changes;
  previews: Previews;
  jobs: Jobs;
  snoozes: Snoozes;
  rules: Rules;
  unsubscribes: Unsubscribes;
  transaction: Database["transaction"];
  /** Every account that has left something here. */
  accounts(): string[];
  /** Removes everything of one account. */
  forget(account: string): void;
  close(): void;
}

function open(path: string): Database {
  try {
    return openDatabase(path, { migrations: STATE_MIGRATIONS, durable: true });
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(
      "storage_error",
      `Cannot open ${path} (${messageOf(error)})`,
      "Check the folder's permissions and free space. If the file is damaged, restore it from a backup or move it aside, which loses ids, held mail and undo history but no mail",
    );
  }
}

const BY_ACCOUNT = ["ids", "sends", "changes", "jobs", "snoozes", "rules", "unsubscribes"];

export function openState(dataDir: string): StateStore {
  const db = open(join(dataDir, "state.sqlite"));
  // Mail is deleted once filed or discarded, and should not linger in free pages.
  db.handle.exec("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON");
  const jobs = new Jobs(db);
  return {
    ids: new Ids(db),
    sends: new Sends(db, jobs, new Tickets(join(dataDir, "scheduled"))),
    approvalTokens: new ApprovalTokens(db),
    changes: new Changes(db),
    previews: new Previews(db),
    jobs,
    snoozes: new Snoozes(db),
    rules: new Rules(db),
    unsubscribes: new Unsubscribes(db),
    transaction: db.transaction,
    accounts: () =>
      db
        .all<{ account: string }>(BY_ACCOUNT.map((table) => `SELECT DISTINCT account FROM ${table}`).join(" UNION "))
        .map(({ account }) => account),
    forget: (account) =>
      db.transaction(() => {
        for (const table of BY_ACCOUNT) db.run(`DELETE FROM ${table} WHERE account = ?`, account);
        db.run("DELETE FROM aliases WHERE email_id NOT IN (SELECT email_id FROM ids)");
      }),
    close: db.close,
  };
}
