import { DAY_MS } from "../../limits.ts";
import type { Database } from "../sqlite.ts";
import type { Page } from "./mail-index.ts";
import { count, type Plan } from "./plan.ts";

interface Hit {
  id: number;
  date: number;
  score: number;
}

/** An account's newest matches are ranked, and the rest follow by date: a common word says little about relevance. */
const RANKED = 1_000;
/** Today's mail counts double, and mail of this age one and a half times. */
const HALF_BOOST_MS = 90 * DAY_MS;

function byDate(db: Database, plan: Plan, newest: boolean, offset: number, limit: number): number[] {
  const next = plan.values.length + 1;
  const sql = `SELECT m.id ${plan.source} ORDER BY ${plan.id} ${newest ? "ASC" : "DESC"} LIMIT ?${next} OFFSET ?${next + 1}`;
  return db.all<{ id: number }>(sql, ...plan.values, BigInt(limit), BigInt(offset)).map(({ id }) => id);
}

const totalOf = (db: Database, plan: Plan): number =>
  plan.total ?? count(db, plan.counting ?? plan.source, plan.values);

/** The first `limit` matches in the order asked, with what it takes to merge them with another account's. */
function leading(db: Database, plan: Plan, order: Page["order"], limit: number): { hits: Hit[]; total: number } {
  const unranked = (offset: number) =>
    db.all<Hit>(
      "SELECT m.id, m.date, 0 AS score FROM json_each(?) j CROSS JOIN messages m ON m.id = j.value",
      JSON.stringify(byDate(db, plan, order !== "oldest", offset, Math.min(limit, plan.total ?? limit) - offset)),
    );
  // Fewer matches than were asked for need no counting.
  if (order !== "relevance" || !plan.ranked) {
    const hits = unranked(0);
    return { hits, total: hits.length < limit ? hits.length : totalOf(db, plan) };
  }

  // Ages count from the end of the day, so that pages asked for one after another fit together.
  const today = Math.ceil(Date.now() / DAY_MS) * DAY_MS;
  const best = db.all<Hit & { pool: number }>(
    `WITH pool AS MATERIALIZED (
       SELECT m.id, m.date, -bm25(words, 1, 6, 4, 2) AS fit ${plan.source} ORDER BY ${plan.id} LIMIT ${RANKED})
     SELECT id, date, fit * (1 + 1 / (1 + abs(${today} - date) / ${HALF_BOOST_MS}.0)) AS score,
       (SELECT count(*) FROM pool) AS pool
     FROM pool ORDER BY score DESC, id LIMIT ?${plan.values.length + 1}`,
    ...plan.values,
    BigInt(Math.max(limit, 1)),
  );
  const pool = best[0]?.pool ?? 0;
  if (pool < RANKED) return { hits: best, total: pool };
  return { hits: limit > RANKED ? [...best, ...unranked(RANKED)] : best, total: totalOf(db, plan) };
}

/** One page of row ids from one plan for each account. */
export function findPage(
  db: Database,
  plans: Plan[],
  { order, offset, limit }: Page,
): { ids: number[]; total: number } {
  const [only] = plans;
  if (only && plans.length === 1 && offset > 0 && (order !== "relevance" || !only.ranked)) {
    const total = totalOf(db, only);
    const size = Math.min(limit, total - offset);
    if (size <= 0) return { ids: [], total };
    const newest = order !== "oldest";
    // A page near the end is reached sooner from that end.
    const fromEnd = total - offset - size;
    if (fromEnd < offset) return { ids: byDate(db, only, !newest, fromEnd, size).reverse(), total };
    return { ids: byDate(db, only, newest, offset, size), total };
  }

  const found = plans.map((plan) => leading(db, plan, order, Math.min(offset + limit, Number.MAX_SAFE_INTEGER)));
  const hits = found.flatMap((each) => each.hits);
  const direction = order === "oldest" ? -1 : 1;
  const second = (hit: Hit) => Math.floor(hit.date / 1000);
  if (plans.length > 1) hits.sort((a, b) => b.score - a.score || (second(b) - second(a)) * direction);
  return {
    ids: hits.slice(offset, offset + limit).map(({ id }) => id),
    total: found.reduce((sum, { total }) => sum + total, 0),
  };
}
