import type { Database } from "../sqlite.ts";
import { randomId } from "./random-id.ts";

/** Its keys are a stored format. Mailbox, flags and tags are in the provider's spelling. */
export interface RuleDefinition {
  query: string;
  destination?: string;
  flags: string[];
  tags: string[];
}

export interface Rule extends RuleDefinition {
  id: string;
  account: string;
  created: number;
}

export class Rules {
  constructor(private readonly db: Database) {}

  /** Oldest first, which is the order in which they apply. */
  all(): Rule[] {
    return this.db
      .all<Pick<Rule, "id" | "account" | "created"> & { definition: string }>("SELECT * FROM rules ORDER BY rowid")
      .map(({ definition, ...row }) => ({ ...row, ...JSON.parse(definition) }));
  }

  add(account: string, { query, destination, flags, tags }: RuleDefinition): string {
    const id = randomId("r");
    const definition = JSON.stringify({ query, destination, flags, tags });
    this.db.run("INSERT INTO rules VALUES (?, ?, ?, ?)", id, account, Date.now(), definition);
    return id;
  }

  redirect(id: string, destination: string): void {
    this.db.run("UPDATE rules SET definition = json_set(definition, '$.destination', ?) WHERE id = ?", destination, id);
  }

  remove(id: string): void {
    this.db.run("DELETE FROM rules WHERE id = ?", id);
  }

  /** How many messages each rule has changed since then, by the journal. Removed rules count too. */
  filedSince(account: string, since: number): Map<string, number> {
    const rows = this.db.all<{ rule: string; filed: number }>(
      `SELECT operation ->> 'rule' AS rule, count(DISTINCT email_id) AS filed
       FROM changes CROSS JOIN change_items ON change_id = id
       WHERE account = ? AND created >= ? AND undone_by IS NULL AND rule IS NOT NULL GROUP BY rule`,
      account,
      since,
    );
    return new Map(rows.map(({ rule, filed }) => [rule, filed]));
  }

  /** The messages on which a rule's work has been undone. */
  undone(): Set<string> {
    const sql = `SELECT email_id FROM changes CROSS JOIN change_items ON change_id = id
      WHERE undone_by IS NOT NULL AND operation ->> 'rule' IS NOT NULL`;
    return new Set(this.db.all<{ email_id: string }>(sql).map((row) => row.email_id));
  }
}
