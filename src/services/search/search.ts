// A search as a person means it: the exact matches, and what the index can add to them.

import { needsText } from "../../mail/query/query.ts";
import { loosen } from "../../mail/ranking/keywords.ts";
import { despiteLostIndex, findEmails, type Search } from "../../messages/find/find.ts";
import { canRank, mirrorIn, rankEmails, unreadFiles, withFiles } from "../../messages/find/rank.ts";
import type { Hit } from "../../store/index/mail-index.ts";
import { changedWords } from "./changed-words.ts";

const MOST_SIMILAR = 10;

export interface Request {
  match: "all" | "best";
  sort: "relevance" | "date";
  offset: number;
  limit: number;
}

export interface Answer {
  emails: Hit[];
  similar: Hit[];
  total: number;
  /** Sentences on mail that was not searched, and on anything else. */
  gaps: string[];
  notes: string[];
}

function whyUnranked(search: Search): string {
  const { account } = search;
  const mirror = mirrorIn(search);
  if (account.index === "full" && !mirror)
    return `Account ${account.name} is not wholly indexed yet, so other forms and spellings of the words were looked for only in the mail indexed so far.`;
  const cause = mirror ? `${mirror.name} is not indexed` : `Account ${account.name} has index = "${account.index}"`;
  return `${cause}, so its mail cannot be ranked, and only these exact words were looked for. Try fewer or other words.`;
}

async function answer(searches: Search[], { match, sort, offset, limit }: Request): Promise<Answer> {
  const files = withFiles(searches);
  const { keywords = [] } = searches.map(({ query }) => loosen(query)).find((each) => each.keywords.length > 0) ?? {};
  const unranked = () => searches.filter((search) => !canRank(search));
  const order = sort === "date" ? "newest" : "relevance";

  if (match === "best" && sort === "relevance" && keywords.length > 0 && unranked().length === 0) {
    // Asking for no mail brings the index up to date, and tells what it does not cover.
    const { gaps } = await findEmails(searches, { order: "newest", offset: 0, limit: 0 });
    // It may have found more new mail than a call downloads.
    if (unranked().length === 0) {
      const { emails, total } = await rankEmails(searches, { offset, limit, files });
      return { emails, total, similar: [], gaps, notes: changedWords(keywords, emails, "emails") };
    }
  }

  const { emails, total, gaps } = await findEmails(searches, { order, offset, limit, files });
  const room = offset === 0 && keywords.length > 0 ? Math.min(limit - total, MOST_SIMILAR) : 0;
  const ranked = room > 0 ? await rankEmails(searches, { offset: 0, limit: room, files, inexact: true }) : undefined;
  const similar = ranked?.emails.filter(({ emailId }) => !emails.some((each) => each.emailId === emailId)) ?? [];
  const misleads = keywords.length > 0 && (match === "best" || total === 0);
  const notes = misleads ? unranked().map(whyUnranked) : [];
  if (match === "all")
    return { emails, total, similar, gaps, notes: [...notes, ...changedWords(keywords, similar, "similar")] };
  notes.push(...changedWords(keywords, similar, "emails"));
  if (similar.length > 0) {
    const last = similar.length === 1 ? "last one is" : `last ${similar.length} are`;
    notes.push(total === 0 ? "None of these matches exactly." : `The exact matches come first: the ${last} not exact.`);
  }
  return { emails: [...emails, ...similar], total: total + similar.length, similar: [], gaps, notes };
}

export async function searchMail(searches: Search[], request: Request): Promise<Answer> {
  const found = await despiteLostIndex(() => answer(searches, request));
  // Files take long to read, so they make an answer incomplete only where it would say that there is no such mail.
  (found.total === 0 ? found.gaps : found.notes).push(...(await unreadFiles(searches)));
  for (const { account, query } of found.total === 0 ? searches : []) {
    if (account.index === "full" || !needsText(query)) continue;
    found.notes.push(
      `The text of attachments in account ${account.name} was not searched, which takes index = "full".`,
    );
  }
  return found;
}
