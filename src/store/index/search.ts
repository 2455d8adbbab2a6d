import type { Database } from "../sqlite.ts";
import type { Page } from "./mail-index.ts";
import type { Plan } from "./plan.ts";

interface Hit {
  id: number;
  date: number;
  score: number;
}

/** An account's newest matches are ranked, and the rest follow by date: a common word says little about relevance. */
const RANKED = 1_000;
const DAY_MS = 86_400_000;
/** Today's mail counts double, and mail of this age one and a half times. */
const HALF_BOOST_MS = 90 * DAY_MS;

function byDate(db: Database, plan: Plan, newest: boolean, offset: number, limit: number): number[] {
  const next = plan.values.length + 1;
  const sql = `SELECT m.id ${plan.source} ORDER BY ${plan.id} ${newest ? "ASC" : "DESC"} LIMIT ?${next} OFFSET ?${next + 1}`;
  return db.all<{ id: number }>(sql, ...plan.values, BigInt(limit), BigInt(offset)).map(({ id }) => id);
}

/** The first `limit` matches in the order asked, with what it takes to merge them with another account's. */
function leading(db: Database, plan: Plan, order: Page["order"], limit: number): Hit[] {
  const unranked = (offset: number) =>
    db.all<Hit>(
      "SELECT m.id, m.date, 0 AS score FROM json_each(?) j CROSS JOIN messages m ON m.id = j.value",
      JSON.stringify(byDate(db, plan, order !== "oldest", offset, limit - offset)),
    );
  if (order !== "relevance" || !plan.ranked) return unranked(0);

  // Ages count from the end of the day, so that pages asked for one after another fit together.
  const today = Math.ceil(Date.now() / DAY_MS) * DAY_MS;
  const best = db.all<Hit>(
    `SELECT id, date, fit * (1 + 1 / (1 + abs(${today} - date) / ${HALF_BOOST_MS}.0)) AS score
     FROM (SELECT m.id, m.date, -bm25(words, 1, 6, 4, 2) AS fit ${plan.source} ORDER BY ${plan.id} LIMIT ${RANKED})
     ORDER BY score DESC, id LIMIT ?${plan.values.length + 1}`,
    ...plan.values,
    BigInt(limit),
  );
  return limit > RANKED && best.length === RANKED ? [...best, ...unranked(RANKED)] : best;
}

/** One page of row ids from one plan for each account. */
export function findPage(
  db: Database,
  plans: Plan[],
  { order, offset, limit }: Page,
): { ids: number[]; total: number } {
  const total = plans.reduce((sum, plan) => sum + plan.count(), 0);
  const size = Math.min(limit, total - offset);
  if (size <= 0) return { ids: [], total };

  const [only] = plans;
  if (only && plans.length === 1 && (order !== "relevance" || !only.ranked)) {
    const newest = order !== "oldest";
    // A page near the end is reached sooner from that end.
    const fromEnd = total - offset - size;
    const ids =
      fromEnd < offset ? byDate(db, only, !newest, fromEnd, size).reverse() : byDate(db, only, newest, offset, size);
    return { ids, total };
  }

  const hits = plans.flatMap((plan) => leading(db, plan, order, offset + size));
  const direction = order === "oldest" ? -1 : 1;
  const second = (hit: Hit) => Math.floor(hit.date / 1000);
  if (plans.length > 1) hits.sort((a, b) => b.score - a.score || (second(b) - second(a)) * direction);
  return { ids: hits.slice(offset, offset + size).map(({ id }) => id), total };
}
