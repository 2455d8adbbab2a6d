import type { Depth, Window } from "../../backends/backend.ts";
import { type Failure, isFailure, toFailure } from "../../failure.ts";
import { dateOf, type IdentifiedMessage, type Ref } from "../../mail/email.ts";
import type { Mailbox } from "../../mail/mailbox.ts";
import { and, needsText, type Query } from "../../mail/query/query.ts";
import type { Page, Scope } from "../../store/index/mail-index.ts";
import type { Account } from "../account.ts";
import { kindGaps } from "../history/kinds.ts";
import { idAt } from "../ids/places.ts";
import { coveredByIndex } from "../offline/from-index.ts";
import { assertInTime, isOverdue } from "../offline/scope.ts";
import { beforeDeadline, isUnreachable, unlessSilent } from "../offline/waiting.ts";
import { visibleMail } from "../visibility.ts";
import { accentGaps, indexGaps, notSearched } from "./gaps.ts";
import { allIfFew, askProvider, fetchEmails, isUnreadable } from "./provider-search.ts";
import { withSearchTimeout } from "./search-timeout.ts";

/** Where to look in one account, and for what. */
export interface Search {
  account: Account;
  mailboxes: Mailbox[];
  query: Query;
  /** The caller named these mailboxes, and so expects them fresh. */
  named: boolean;
  /** Also what `allowed_senders` hides. Only to decide by: nothing of such mail may be shown. */
  hiddenToo?: boolean;
}

export interface Findings {
  emails: IdentifiedMessage[];
  total: number;
  /** Sentences on mail that was not searched. None means that the answer is complete. */
  gaps: string[];
  /** Why a provider's part is missing, or was taken from an index that does not cover it. */
  failure?: Failure;
}

/** Narrows a search to visible mail, and splits its mailboxes into those the index answers for and the rest. */
async function divide({ account, mailboxes, query: asked, named, hiddenToo }: Search) {
  const query = hiddenToo ? asked : and(asked, await visibleMail(account));
  const covered = await coveredByIndex(account, mailboxes, { text: needsText(query), named });
  const scope = (some: Mailbox[]): Scope => ({ account: account.key, mailboxes: some.map(({ name }) => name), query });
  const rest = mailboxes.filter(({ name }) => !covered.has(name));
  return { account, query, scope, indexed: mailboxes.filter(({ name }) => covered.has(name)), rest };
}

type Part = Awaited<ReturnType<typeof divide>>;

async function fromProvider(
  { account, query, rest }: Part,
  window: Window,
  depth: Depth,
  all?: Map<Mailbox, Ref[]>,
): Promise<Findings> {
  const findings: Findings = { emails: [], total: 0, gaps: [] };
  let refused = 0;
  const damaged: string[] = [];
  const onDamage = ({ mailbox }: Ref, { reason }: Failure) => damaged.push(`${mailbox}: ${reason}`);
  for (const [i, mailbox] of rest.entries()) {
    if (i > 0 && isOverdue(account)) {
      findings.gaps.push(
        `Time ran out before ${rest.length - i} of the mailboxes in account ${account.name} were searched, from ${mailbox.name} on. Name a mailbox, or let the index finish.`,
      );
      break;
    }
    const hits = await askProvider(account, mailbox, query, window, onDamage, all?.get(mailbox)).catch((error) => {
      if (!isUnreadable(error) || ++refused === rest.length) throw error;
      // One that was deleted since it was listed hides nothing.
      const gaps = error.code === "mailbox_not_found" ? [] : [notSearched(account, mailbox, error)];
      return { refs: [], total: 0, gaps };
    });
    findings.emails.push(...(await fetchEmails(account, hits.refs, depth, onDamage)));
    findings.total += hits.total;
    findings.gaps.push(...hits.gaps);
  }
  if (damaged.length > 0) {
    findings.gaps.push(`${damaged.length} damaged message(s) in account ${account.name} were left out. ${damaged[0]}.`);
  }
  return findings;
}

const MOST_SCANNED = 500;

/** Where the provider may have missed a word for its accents and there is little mail, all of it is read instead. */
async function fromProviderOrScan(part: Part, window: Window, depth: Depth): Promise<Findings & { scanned?: true }> {
  const found = await fromProvider(part, window, depth);
  if (found.gaps.length > 0 || accentGaps(part.account, part.query, found).length === 0) return found;
  const all = await allIfFew(part.account, part.rest, window, MOST_SCANNED);
  return all ? { ...(await fromProvider(part, window, depth, all)), scanned: true } : found;
}

function fromIndex(parts: Part[], mailboxesOf: (part: Part) => Mailbox[], page: Page): Findings {
  const scopes = parts.map((part) => part.scope(mailboxesOf(part))).filter((scope) => scope.mailboxes.length > 0);
  const found = scopes.length > 0 ? parts[0]?.account.mailIndex.search(scopes, page) : undefined;
  const gaps = parts.flatMap(({ account, query, indexed }) => {
    const { unreadable } = needsText(query) && indexed.length > 0 ? account.mailIndex.status(account.key) : {};
    const unread = `The text of ${unreadable} messages in account ${account.name} could not be read, and was not searched.`;
    return [...(unreadable ? [unread] : []), ...indexGaps(account, indexed, query)];
  });
  return { emails: [], total: 0, ...found, gaps };
}

/** What the index does not cover. If the provider fails, what the index has is still offered, and marked as partial. */
async function remainder(
  part: Part,
  window: Window,
  depth: Depth,
  amongOthers: boolean,
): Promise<Findings & { scanned?: true }> {
  const { account } = part;
  const status = account.index === "off" ? undefined : account.mailIndex.status(account.key);
  const fallback = (): Findings => {
    try {
      return fromIndex(status ? [part] : [], ({ rest }) => rest, window);
    } catch {
      return { emails: [], total: 0, gaps: [] };
    }
  };
  try {
    const building = status?.complete === false && (account.index === "full" || !needsText(part.query));
    const search = () => {
      const searching = beforeDeadline(account, fromProviderOrScan(part, window, depth));
      return amongOthers ? unlessSilent(account, searching) : searching;
    };
    return await (building ? withSearchTimeout(account, search, () => fallback().emails.length > 0) : search());
  } catch (error) {
    const failure = toFailure(error);
    const stale = isUnreachable(failure) ? fallback() : { emails: [], total: 0 };
    const source = status?.complete ? "index, which may be behind" : "unfinished index, so any mail may be missing";
    const effect = stale.total > 0 ? `answered from its ${source}` : "was not searched";
    return { ...stale, failure, gaps: [`Account ${account.name} ${effect}: ${failure.message}`] };
  }
}

/** An index that turns out to be lost in mid-call covers nothing on the second try, so the provider answers. */
export function despiteLostIndex<T>(work: () => Promise<T>): Promise<T> {
  return work().catch((error) => (isFailure(error, "storage_error") ? work() : Promise.reject(error)));
}

/** One page of matches, from the index where it can answer and from the provider elsewhere. */
export function findEmails(searches: Search[], page: Page, depth?: Depth): Promise<Findings> {
  return despiteLostIndex(() => findPage(searches, page, depth));
}

async function findPage(searches: Search[], page: Page, depth?: Depth): Promise<Findings> {
  const parts = await Promise.all(searches.map(divide));
  const open = parts.filter(({ rest }) => rest.length > 0);
  if (open.length === 0) return fromIndex(parts, ({ indexed }) => indexed, page);

  // Providers do not rank, so a mixed answer goes by date. Several sources must each give all that precedes the page.
  const order = page.order === "oldest" ? "oldest" : "newest";
  const alone = parts.flatMap(({ indexed, rest }) => [...indexed, ...rest]).length === 1;
  const window: Window = alone ? { ...page, order } : { order, offset: 0, limit: page.offset + page.limit };
  const fetched = await Promise.all(
    open.map((part) =>
      remainder(part, window, depth ?? (needsText(part.query) ? "text" : "snippet"), parts.length > 1),
    ),
  );
  const sources = [fromIndex(parts, ({ indexed }) => indexed, window), ...fetched];
  const total = sources.reduce((sum, source) => sum + source.total, 0);
  const failure = fetched.find((source) => source.failure)?.failure;
  if (failure && total === 0 && fetched.filter((source) => source.failure).length === parts.length) throw failure;

  const merged = [...new Map(sources.flatMap(({ emails }) => emails).map((email) => [email.emailId, email])).values()];
  if (!alone) merged.sort((a, b) => (order === "newest" ? dateOf(b) - dateOf(a) : dateOf(a) - dateOf(b)));
  const answered = open.filter((_, i) => !fetched[i]?.failure && !fetched[i]?.scanned);
  const accents = answered.flatMap(({ account, query }) => accentGaps(account, query, { emails: merged, total }));
  const kinds = open.flatMap(({ account, query }) => kindGaps(account, query));
  return {
    emails: alone ? merged : merged.slice(page.offset, window.limit),
    total,
    gaps: [...sources.flatMap(({ gaps }) => gaps), ...accents, ...kinds],
    failure,
  };
}

/** The ids of all matches, or null if there are more than `most`. A change will follow, so nothing stale stands in. */
export async function findIds(search: Search, most: number): Promise<{ ids: string[]; gaps: string[] } | null> {
  const limit = most + 1;
  const { account, query, scope, indexed, rest } = await divide(search);
  const ids = new Set(indexed.length > 0 ? account.mailIndex.matchingIds(scope(indexed), limit) : []);
  const gaps = indexGaps(account, indexed, query);
  for (const mailbox of rest) {
    assertInTime(account);
    const hits = await askProvider(account, mailbox, query, { order: "newest", offset: 0, limit });
    gaps.push(...hits.gaps);
    if (ids.size + hits.total > most) return null;
    const known = hits.refs.map((ref) => idAt(account, ref));
    const fresh = await fetchEmails(
      account,
      hits.refs.filter((_, i) => !known[i]),
      "headers",
    );
    for (const id of [...known, ...fresh.map(({ emailId }) => emailId)]) if (id) ids.add(id);
  }
  if (rest.length > 0)
    gaps.push(...accentGaps(account, query, { emails: [], total: ids.size }), ...kindGaps(account, query));
  return ids.size > most ? null : { ids: [...ids], gaps };
}

/** Whether the index has the headers of all these mailboxes, fresh enough to answer for them. */
export async function indexCovers(account: Account, mailboxes: Mailbox[]): Promise<boolean> {
  const covered = await coveredByIndex(account, mailboxes, { text: false, named: false });
  return covered.size === mailboxes.length;
}
