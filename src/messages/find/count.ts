import { messageOf } from "../../failure.ts";
import { type Counted, countedOf, type Grouping } from "../../mail/query/groups.ts";
import { needsText } from "../../mail/query/query.ts";
import { despiteLostIndex, findEmails, indexCovers, type Search } from "./find.ts";
import { scopeOf, withFiles } from "./rank.ts";

/** Without the index each match must be fetched to be counted. */
const MOST_FETCHED = 1_000;

interface Counts {
  counts: Counted[];
  total: number;
  gaps: string[];
}

async function countIn(search: Search, grouping: Grouping): Promise<Counts> {
  const { account, query } = search;
  const indexed = account.index === "full" || (account.index === "headers" && !needsText(query));
  if (indexed && account.mailIndex.status(account.key).complete) {
    // Asking for no mail brings the index up to date, and tells what it does not cover.
    const { gaps } = await findEmails([search], { order: "newest", offset: 0, limit: 0 });
    if (await indexCovers(account, search.mailboxes))
      return { ...account.mailIndex.countBy(await scopeOf(search), grouping, withFiles([search]).length > 0), gaps };
  }
  const { emails, total, gaps } = await findEmails(
    [search],
    { order: "newest", offset: 0, limit: MOST_FETCHED },
    "headers",
  );
  if (total > emails.length) {
    gaps.push(
      `Without a complete index, the groups count only the newest ${emails.length} of ${total} matches in account ${account.name}.`,
    );
  }
  return { counts: emails.flatMap((email) => countedOf(email, grouping)), total, gaps };
}

/** The matches of these searches, counted. An account that fails is a gap, unless all do. */
export async function countEmails(searches: Search[], grouping: Grouping): Promise<Counts> {
  const results = await Promise.allSettled(searches.map((search) => despiteLostIndex(() => countIn(search, grouping))));
  const all: Counts = { counts: [], total: 0, gaps: [] };
  for (const [i, result] of results.entries()) {
    if (result.status === "fulfilled") {
      all.counts = all.counts.concat(result.value.counts);
      all.total += result.value.total;
      all.gaps.push(...result.value.gaps);
    } else if (results.every(({ status }) => status === "rejected")) throw result.reason;
    else all.gaps.push(`Account ${searches[i]?.account.name} was not searched: ${messageOf(result.reason)}`);
  }
  return all;
}
