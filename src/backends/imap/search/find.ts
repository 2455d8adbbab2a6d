import { DAY_MS } from "../../../limits.ts";
import { and, conjuncts, type Query, termsOf } from "../../../mail/query/query.ts";
import type { Found, Window } from "../../backend.ts";
import type { Link } from "../connection/client.ts";
import { garbled } from "../connection/failures.ts";
import { threadsAskedFor } from "../gmail/threads.ts";
import { imapDay } from "../protocol/syntax.ts";
import { ascending } from "../protocol/uid-set.ts";
import { refOf } from "../refs.ts";
import { type Dialect, dayKeys, isPartial, translate } from "./criteria.ts";
import { dateCache, linkCache } from "./header-cache.ts";
import { all, type Keys, key, spell, toSearches } from "./keys.ts";
import { allUids, CharsetRefused, type Hits, search } from "./search.ts";

/** Up to this many dates are simply fetched. For more, another search first rules most of them out. */
const FEW = 1000;
const FEW_TO_CHECK = 300;
const WHOLE_WORDS = "Gmail's own search finds whole words only, not parts of words.";

interface Period {
  after: number;
  before: number;
}

/** The dates that the whole query is bound by are checked here, to the millisecond. */
function splitPeriod(query: Query): { period: Period; rest: Query } {
  const period = { after: Number.NEGATIVE_INFINITY, before: Number.POSITIVE_INFINITY };
  const rest = conjuncts(query).filter((term) => {
    if (term.kind === "after") period.after = Math.max(period.after, term.time);
    else if (term.kind === "before") period.before = Math.min(period.before, term.time);
    return term.kind !== "after" && term.kind !== "before";
  });
  return { period, rest: and(...rest) };
}

/** Messages whose Date header is days inside the period. A missing one counts as 1970 on some servers. */
function wellInside({ after, before }: Period): Keys {
  const day = (time: number) => imapDay(Math.min(Math.max(time, Date.UTC(1980, 0)), Date.UTC(2037, 0)));
  if (after > Date.UTC(2036, 0) || before < Date.UTC(1981, 0)) return false;
  return all(key("SENTSINCE", day(after + 2 * DAY_MS)), key("SENTBEFORE", day(before - DAY_MS)));
}

async function run({ session }: Link, store: string, keys: Keys, byDate = false): Promise<Hits & { exact: boolean }> {
  const { searches, exact } = toSearches(all(key("UNDELETED"), keys));
  const results: Hits[] = [];
  for (const each of searches) results.push(await search(session, store, spell(each), byDate && searches.length === 1));
  const [first] = results as [Hits];
  if (results.some(({ view }) => view.validity !== first.view.validity)) throw garbled(session.server);
  return { ...first, exact, uids: first.sorted ? first.uids : ascending(results.flatMap(({ uids }) => uids)) };
}

/** The cap hides the oldest mail, which is not what a look at the latest arrivals is after. */
function capOf({ session }: Link, { view }: Hits, query: Query): string | undefined {
  const { visibleLimit: limit } = session.quirks;
  const terms = conjuncts(query);
  if (!limit || view.exists < limit || terms.some(({ kind }) => kind === "arrived")) return undefined;
  return `${session.server.host} shows only the newest ${limit.toLocaleString("en")} messages of ${view.mailbox}.`;
}

export function createFinder(): (link: Link, mailbox: string, query: Query, window: Window) => Promise<Found> {
  const dates = dateCache();
  const links = linkCache();
  let asciiOnly = false;

  async function dialectOf(link: Link, store: string, query: Query): Promise<Dialect> {
    const { quirks } = link.session;
    const threads = await threadsAskedFor(link, query);
    const dialect: Dialect = {
      store,
      gmail: link.gmail,
      wholeWords: quirks.gmail,
      asciiOnly,
      fuzzy: quirks.fuzzySearch,
      threads,
    };
    if (quirks.headerSearch) return dialect;
    if (!termsOf(query).some(({ kind }) => kind === "messageId" || kind === "references")) {
      return { ...dialect, linkedTo: () => [] };
    }
    const { view, uids } = await allUids(link.session, store);
    const headers = await links.load(link, view, uids);
    return { ...dialect, linkedTo: (id) => uids.filter((uid) => headers.get(uid)?.includes(id)) };
  }

  async function within(link: Link, hits: Hits, period: Period, trusted: boolean): Promise<number[]> {
    if (!Number.isFinite(period.after) && !Number.isFinite(period.before)) return hits.uids;
    const cached = dates.cached(hits.view);
    const many = trusted && hits.uids.filter((uid) => !cached.has(uid)).length > FEW;
    const sure = new Set(many ? (await run(link, hits.view.mailbox, wellInside(period))).uids : []);
    const unsure = hits.uids.filter((uid) => !sure.has(uid));
    const times = await dates.load(link, hits.view, unsure);
    return hits.uids.filter((uid) => {
      const time = times.get(uid);
      return time === undefined ? sure.has(uid) : time >= period.after && time < period.before;
    });
  }

  /** The first `wanted` in order, at least. */
  async function inOrder(link: Link, hits: Hits, uids: number[], newest: boolean, wanted: number): Promise<number[]> {
    const directed = (list: number[]) => (newest ? list.toReversed() : list);
    if (hits.sorted) return directed(uids);
    const byDate = async (some: number[]) => {
      const times = await dates.load(link, hits.view, some);
      const dated = some.flatMap((uid) => (times.has(uid) ? [{ uid, time: times.get(uid) ?? 0 }] : []));
      dated.sort((a, b) => a.time - b.time || a.uid - b.uid);
      return newest ? dated.reverse() : dated;
    };
    const cached = dates.cached(hits.view);
    let candidates = uids;
    if (uids.filter((uid) => !cached.has(uid)).length > FEW + 2 * wanted) {
      // Sample the latest arrivals: a message dated before all of the sample cannot be among the newest.
      const guess = await byDate(directed(uids).slice(0, 2 * wanted + 20));
      const edge = guess[Math.max(0, wanted - 1)];
      if (edge) {
        const near = await run(link, hits.view.mailbox, dayKeys(newest ? "after" : "before", edge.time));
        const kept = new Set([...near.uids, ...guess.map(({ uid }) => uid)]);
        candidates = uids.filter((uid) => kept.has(uid));
      }
    }
    return (await byDate(candidates)).map(({ uid }) => uid);
  }

  return async function find(link, mailbox, query, window): Promise<Found> {
    const { gmail, session } = link;
    const store = gmail && !gmail.stores.includes(mailbox) ? gmail.all : mailbox;
    // A label that does not exist must not pass for an empty one.
    if (store !== mailbox && !gmail?.labels.has(mailbox)) await session.read(mailbox, []);
    const { period, rest } = splitPeriod(and(query, { kind: "mailbox", name: mailbox }));
    const dialect = await dialectOf(link, store, rest);
    const searchIn = async (how: Dialect) => {
      const translation = translate(rest, how);
      const keys = all(translation.keys, dayKeys("after", period.after), dayKeys("before", period.before));
      return { translation, keys, hits: await run(link, store, keys, true) };
    };

    let answer: Awaited<ReturnType<typeof searchIn>>;
    let byWords = false;
    try {
      // Gmail cannot find part of a word. The caller checks a few messages itself; for many, we search by whole words.
      const substrings = dialect.wholeWords && termsOf(rest).some(isPartial);
      answer = await searchIn({ ...dialect, skipPartial: substrings });
      byWords = substrings && answer.hits.uids.length > FEW_TO_CHECK;
      if (byWords) answer = await searchIn(dialect);
    } catch (error) {
      if (!(error instanceof CharsetRefused) || dialect.asciiOnly) throw error;
      asciiOnly = true;
      return find(link, mailbox, query, window);
    }
    const { translation, keys, hits } = answer;
    if (keys === true && !hits.uids.length && hits.view.exists) await allUids(session, store);

    const trusted = !session.quirks.looseSearch;
    const exact = translation.exact && hits.exact && (trusted || translation.keys === true);
    const uids = await within(link, hits, period, trusted);
    const end = exact ? window.offset + window.limit : uids.length;
    const ordered = await inOrder(link, hits, uids, window.order === "newest", end);
    const refs = ordered.slice(exact ? window.offset : 0, end).map((uid) => refOf(hits.view, uid));
    const gap = byWords ? WHOLE_WORDS : capOf(link, hits, query);
    return { ...(exact ? { exact, total: uids.length } : { exact }), refs, ...(gap && { gap }) };
  };
}
