import { and, or, type Query } from "../../mail/query/query.ts";
import type { Database, Value } from "../sqlite.ts";
import { Compiler, joinAll, shelvesOf, subjectExpression, wordsExpression } from "./compile.ts";
import type { Scope } from "./mail-index.ts";
import { within } from "./row-id.ts";
import { GONE } from "./schema.ts";

/** How to find one account's matches. The way in is chosen here, since SQLite keeps no statistics on a full-text list. */
export interface Plan {
  /** `FROM … WHERE …`, which has the matches as `m`. */
  source: string;
  /** The column that gives the newest first without sorting. */
  id: string;
  values: Value[];
  /** Whether the source has `words`, and so `bm25`. */
  ranked: boolean;
  count(): number;
}

/** Up to here, subtracting the messages outside the scope is quicker than looking up each hit. */
const FEW_OUTSIDE = 10_000;

const conjuncts = (query: Query): Query[] => (query.kind === "and" ? query.terms : [query]);

/** Several scopes of one account as one, with the terms that they share on top, where they can lead the search. */
function unite(scopes: Scope[]): { mailboxes: string[]; terms: Query[] } {
  const spelt = scopes.map(({ query }) => new Set(conjuncts(query).map((term) => JSON.stringify(term))));
  const shared = (term: Query) => spelt.every((terms) => terms.has(JSON.stringify(term)));
  const mailboxes = scopes.flatMap((scope) => scope.mailboxes);
  const terms = scopes.slice(0, 1).flatMap(({ query }) => conjuncts(query).filter(shared));
  if (scopes.every(({ query }) => conjuncts(query).every(shared))) return { mailboxes, terms };
  const each = scopes.map(({ mailboxes, query }) =>
    and(
      or(...mailboxes.map((name): Query => ({ kind: "mailbox", name }))),
      ...conjuncts(query).filter((term) => !shared(term)),
    ),
  );
  return { mailboxes, terms: [...terms, or(...each)] };
}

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

export function planOf(db: Database, account: number, scopes: Scope[]): Plan {
  const { mailboxes, terms } = unite(scopes);
  const sql = new Compiler(db, account);
  const { values } = sql;
  const all = db.all<{ id: number; total: number }>("SELECT id, total FROM shelves WHERE account = ?", account);
  let shelves = shelvesOf(db, account, mailboxes);
  const filters = terms.filter((term) => {
    if (term.kind !== "mailbox") return true;
    const named = new Set(shelvesOf(db, account, [term.name]));
    shelves = shelves.filter((shelf) => named.has(shelf));
    return false;
  });
  const chosen = new Set(shelves);
  const sum = (rows: typeof all) => rows.reduce((total, row) => total + row.total, 0);
  const inside = sum(all.filter(({ id }) => chosen.has(id)));
  const outside = all.filter(({ id }) => !chosen.has(id));
  const since = filters.find((term) => term.kind === "after");
  const range = (column: string) => within(column, account, since && "time" in since ? since.time : undefined);

  const counted = (source: string) => db.get<{ n: number }>(`SELECT count(*) AS n ${source}`, ...values)?.n ?? 0;
  const plan = (from: string, lead: string, rest: Query[], id = "m.id"): Plan => {
    const conditions = rest.map((term) => sql.condition(term));
    const source = `FROM ${from} WHERE ${lead} AND +m.shelf IN (${shelves}) AND ${joinAll(conditions, "AND")}`;
    return { source, id, values, ranked: from.startsWith("words"), count: () => counted(source) };
  };

  for (const [table, express] of [
    ["words", wordsExpression],
    ["subjects", subjectExpression],
  ] as const) {
    const found = fullText(filters, express);
    if (!found) continue;
    const lead = `${table} MATCH ${sql.bind(found.match)} AND ${range(`${table}.rowid`)}`;
    const joined = plan(`${table} CROSS JOIN messages m ON m.id = ${table}.rowid`, lead, found.rest, `${table}.rowid`);
    if (found.rest.length > 0 || sum(outside) > FEW_OUTSIDE) return joined;
    const excluded = `SELECT id FROM messages WHERE shelf IN (${[GONE, ...outside.map(({ id }) => id)]})`;
    return { ...joined, count: () => counted(`FROM ${table} WHERE ${lead} AND +rowid NOT IN (${excluded})`) };
  }

  for (const term of filters) {
    const linked = sql.linked(term);
    if (linked) return plan("messages m NOT INDEXED", `m.id IN ${linked}`, filters);
  }
  // The sender that was asked for narrows more than the senders that are allowed, which come last.
  for (const term of filters.toSorted((a, b) => Number(a.kind === "sender") - Number(b.kind === "sender"))) {
    if (term.kind === "sender" && filters.length > 1) break;
    const senders = sql.senders(term);
    const rest = filters.filter((other) => other !== term);
    if (senders)
      return plan("messages m INDEXED BY messages_sender", `m.sender IN ${senders} AND ${range("m.id")}`, rest);
  }

  if (filters.length === 0) {
    const source = `FROM messages m INDEXED BY messages_shelf WHERE m.shelf IN (${shelves.length > 0 ? shelves : -1})`;
    const few = shelves.length <= 1 || inside * 8 < sum(all);
    return { ...plan("messages m NOT INDEXED", range("m.id"), []), ...(few && { source }), count: () => inside };
  }
  // Going through an index costs about three rows of a scan.
  if (shelves.length === 0 || inside * 3 > sum(all)) return plan("messages m NOT INDEXED", range("m.id"), filters);
  return plan("messages m INDEXED BY messages_shelf", `m.shelf IN (${shelves}) AND ${range("m.id")}`, filters);
}
