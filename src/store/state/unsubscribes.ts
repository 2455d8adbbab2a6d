import type { Database } from "../sqlite.ts";

/** When each list was last asked to stop. A list is named by its List-Id, or else by its sender. */
export class Unsubscribes {
  constructor(private readonly db: Database) {}

  of(account: string): Map<string, number> {
    const sql = "SELECT list, requested FROM unsubscribes WHERE account = ?";
    return new Map(this.db.all<{ list: string; requested: number }>(sql, account).map((r) => [r.list, r.requested]));
  }

  record(account: string, list: string, time: number): void {
    this.db.run("INSERT OR REPLACE INTO unsubscribes VALUES (?, ?, ?)", account, list, time);
  }
}
