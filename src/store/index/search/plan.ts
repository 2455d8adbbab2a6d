import { fold } from "../../../mail/query/fold.ts";
import type { Query } from "../../../mail/query/query.ts";
import type { Database, Value } from "../../sqlite.ts";
import type { Scope } from "../mail-index.ts";
import { within } from "../row-id.ts";
import { GONE } from "../schema.ts";
import {
  Compiler,
  type FileTerm,
  hasStoredCount,
  joinAll,
  mailboxSetsOf,
  subjectExpression,
  wordsExpression,
} from "./compile.ts";
import { mergeScopes } from "./merge-scopes.ts";

/** How to find one account's matches. The access path is chosen here, since SQLite keeps no statistics on a full-text list. */
export interface Plan {
  /** `FROM … WHERE …`, which has the matches as `m`. */
  source: string;
  /** The column that gives the newest first without sorting. */
  id: string;
  values: Value[];
  /** Where the source has `words`, and so `bm25`: which of the values it matches. */
  ranked?: number;
  /** How many match, where that is known without counting. */
  total?: number;
  /** A quicker `FROM … WHERE …` for counting, with the same values. */
  counting?: string;
}

type AccessPath = Pick<Plan, "source"> & Partial<Plan>;

/** Up to this many, testing each full-text hit against a set of messages is quicker than looking it up. */
const SMALL_SET = 10_000;

export const count = (db: Database, source: string, values: Value[]): number =>
  db.get<{ n: number }>(`SELECT count(*) AS n ${source}`, ...values)?.n ?? 0;

/** The sender that was asked for, else the senders that are allowed. */
const senderTerm = (terms: Query[]): Query | undefined =>
  terms.find((term) => term.kind === "contains" && term.field === "from") ??
  terms.find(({ kind }) => kind === "sender");

/** Takes the terms that one full-text table can answer together. */
function fullText(terms: Query[], express: (query: Query) => string | null): { match: string; rest: Query[] } | null {
  const wanted = terms.flatMap((term) => express(term) ?? []);
  if (wanted.length === 0) return null;
  const negated = (term: Query) => (term.kind === "not" ? express(term.term) : null);
  const unwanted = terms.flatMap((term) => negated(term) ?? []);
  return {
    match: `(${wanted.join(" AND ")})${unwanted.length > 0 ? ` NOT (${unwanted.join(" OR ")})` : ""}`,
    rest: terms.filter((term) => !express(term) && !negated(term)),
  };
}

/** One account's search, split into its mailbox sets and its other terms. */
class Planner {
  private readonly sql: Compiler;
  private readonly mailboxSets: number[];
  private readonly otherMailboxSets: number[];
  private readonly filters: Query[];
  /** How many messages the chosen mailbox sets hold, and how many the account holds. */
  private readonly inside: number;
  private readonly all: number;

  constructor(
    private readonly db: Database,
    private readonly account: number,
    scopes: Scope[],
  ) {
    const { mailboxes, terms } = mergeScopes(scopes);
    const required = terms.flatMap((term) => (term.kind === "mailbox" ? [[term.name]] : []));
    const sets = [mailboxes, ...required].map((names) => new Set(mailboxSetsOf(db, account, names)));
    const rows = db.all<{ id: number; total: number }>(
      "SELECT id, total(total) AS total FROM shelves JOIN tallies ON shelf = id WHERE account = ? GROUP BY id",
      account,
    );
    const isChosen = ({ id }: { id: number }) => sets.every((set) => set.has(id));
    const sum = (some: typeof rows) => some.reduce((total, row) => total + row.total, 0);
    this.sql = new Compiler(db, account);
    this.mailboxSets = rows.filter(isChosen).map(({ id }) => id);
    this.otherMailboxSets = [GONE, ...rows.filter((row) => !isChosen(row)).map(({ id }) => id)];
    this.filters = terms.filter((term) => term.kind !== "mailbox");
    this.inside = sum(rows.filter(isChosen));
    this.all = sum(rows);
  }

  plan(inFiles?: FileTerm[]): Plan {
    if (this.inside === 0) return { source: "FROM messages m WHERE 0", id: "m.id", values: [], total: 0 };
    const path = inFiles
      ? this.byFiles(inFiles)
      : (this.byText("words") ??
        this.byText("subjects") ??
        this.byLinks() ??
        this.bySender() ??
        this.byHeader() ??
        this.byMailboxSet());
    return { id: "m.id", values: this.sql.values, ...path };
  }

  filter(): { condition: string; values: Value[] } {
    return { condition: this.conditions(), values: this.sql.values };
  }

  private byFiles(terms: FileTerm[]): AccessPath {
    this.sql.among = this.sql.withFiles(terms);
    return { source: `FROM messages m NOT INDEXED WHERE m.id IN ${this.sql.among} AND ${this.conditions()}` };
  }

  private byText(table: "words" | "subjects"): AccessPath | null {
    const found = fullText(this.filters, table === "words" ? wordsExpression : subjectExpression);
    if (!found) return null;
    const id = `${table}.rowid`;
    const hits = `${table} MATCH ${this.sql.bind(found.match)} AND ${this.range(id)}`;
    const ranked = table === "words" ? this.sql.values.length - 1 : undefined;
    const few = this.fewMessages(found.rest);
    const source = `FROM ${table} CROSS JOIN messages m ON m.id = ${id}
      WHERE ${hits} AND ${few ? `+${id} IN (SELECT m.id ${few})` : 1} AND ${this.conditions(found.rest)}`;
    const outside = `SELECT id FROM messages WHERE shelf IN (${this.otherMailboxSets})`;
    const subtracts = !few && found.rest.length === 0 && this.all - this.inside <= SMALL_SET;
    const counting = subtracts ? `FROM ${table} WHERE ${hits} AND (+rowid IN (${outside})) IS NOT TRUE` : source;
    return { source, counting, id, ranked };
  }

  private byLinks(): AccessPath | null {
    for (const term of this.filters) {
      const linked = this.sql.linked(term);
      if (linked) return { source: `FROM messages m NOT INDEXED WHERE m.id IN ${linked} AND ${this.conditions()}` };
    }
    return null;
  }

  private bySender(): AccessPath | null {
    const term = senderTerm(this.filters);
    const rest = this.filters.filter((other) => other !== term);
    // The allowed senders may be nearly everyone, and then another term narrows more.
    if (!term || (term.kind === "sender" && rest.length > 0 && !this.isRare(term))) return null;
    const where = `${this.sql.senders(term)} AND ${this.range("m.id")} AND ${this.conditions(rest)}`;
    const source = `FROM messages m INDEXED BY messages_sender WHERE m.sender IN ${where}`;
    const total = count(this.db, source, this.sql.values);
    // Many matches are met sooner by walking through the mail than by sorting them all.
    return {
      total,
      source: total * 20 > this.all ? `FROM messages m NOT INDEXED WHERE +m.sender IN ${where}` : source,
    };
  }

  /** Walking through the headers takes half as long as looking up each message's. */
  private byHeader(): AccessPath | null {
    const term = this.filters.find((each) => each.kind === "contains" && each.field !== "from");
    if (term?.kind !== "contains" || this.inside * 3 <= this.all) return null;
    const rest = this.filters.filter((other) => other !== term || term.whole);
    const source = `FROM headers h CROSS JOIN messages m ON m.id = h.id
      WHERE ${this.range("h.id")} AND instr(h."${term.field}", ${this.sql.bind(fold(term.value))}) AND ${this.conditions(rest)}`;
    return { source, id: "h.id" };
  }

  private byMailboxSet(): AccessPath {
    const conditions = this.conditions();
    const countSql = `SELECT total(total) AS n FROM tallies m WHERE m.shelf IN (${this.mailboxSets}) AND ${conditions}`;
    const total = this.filters.every(hasStoredCount) ? this.db.get<{ n: number }>(countSql)?.n : undefined;
    if (this.mailboxSets.length === 1 && this.filters.length === 0) return { total, source: this.fromMailboxSets() };
    // A row reached through an index costs about three rows of a scan.
    const from = this.inside * 3 > this.all ? "FROM messages m NOT INDEXED WHERE 1" : this.fromMailboxSets();
    return { total, source: `${from} AND ${this.range("m.id")} AND ${conditions}` };
  }

  /** A small set that holds every match of these terms, if an index has one. */
  private fewMessages(terms: Query[]): string | null {
    const term = senderTerm(terms);
    if (term && this.isRare(term)) return `FROM messages m WHERE m.sender IN ${this.sql.senders(term)}`;
    return this.inside <= SMALL_SET && this.inside * 3 < this.all ? this.fromMailboxSets() : null;
  }

  private isRare(sender: Query): boolean {
    const sql = new Compiler(this.db, this.account);
    const some = `FROM (SELECT 1 FROM messages WHERE sender IN ${sql.senders(sender)} LIMIT ${SMALL_SET})`;
    return count(this.db, some, sql.values) < SMALL_SET;
  }

  private fromMailboxSets(): string {
    return `FROM messages m INDEXED BY messages_shelf WHERE m.shelf IN (${this.mailboxSets})`;
  }

  private conditions(terms = this.filters): string {
    return joinAll([`+m.shelf IN (${this.mailboxSets})`, ...terms.map((term) => this.sql.condition(term))], "AND");
  }

  private range(column: string): string {
    const [since] = this.filters.flatMap((term) => (term.kind === "after" ? term.time : []));
    return within(column, this.account, since);
  }
}

/** With `inFiles`, only messages that have one of those in an attachment. */
export const planOf = (db: Database, account: number, scopes: Scope[], inFiles?: FileTerm[]): Plan =>
  new Planner(db, account, scopes).plan(inFiles);

/** The same search as a condition on `messages m`, for a caller that has its own way to the rows. */
export const filterOf = (db: Database, account: number, scopes: Scope[]) => new Planner(db, account, scopes).filter();
