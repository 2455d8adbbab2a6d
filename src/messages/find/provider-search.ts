import type { Depth, Found, Outcome, Window } from "../../backends/backend.ts";
import { type FetchBudget, fetchInChunks } from "../../backends/fetch-budget.ts";
import { ok } from "../../backends/outcome.ts";
import { batches } from "../../batches.ts";
import { type Failure, isFailure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import { DRAFT, hasFlag, type IdentifiedMessage, type Ref, sameRef, withTextCut } from "../../mail/email.ts";
import type { Mailbox } from "../../mail/mailbox.ts";
import { matches } from "../../mail/query/matches.ts";
import { EVERYTHING, isNothing, mapTerms, NOTHING, needsText, type Query } from "../../mail/query/query.ts";
import type { Account } from "../account.ts";
import { idAt, recordSeen } from "../ids/places.ts";
import { mailboxesOf } from "../mailboxes.ts";
import { currentPlacements } from "../offline/from-index.ts";
import { indexMayAnswer } from "../offline/scope.ts";

export interface Hits {
  refs: Ref[];
  total: number;
  /** Sentences on what was not looked at. */
  gaps: string[];
}

const BATCH = 200;
/** Once the page is full, how many more of a provider's guesses are downloaded just to count them. */
const CHECKED_FOR_A_TOTAL = 2_000;
const CHECKING_TIME_MS = 25_000;

/** Told of each damaged message, by a caller that can go on without it and will say so. */
type OnDamage = (ref: Ref, failure: Failure) => void;

/** Messages that left meanwhile are dropped. Any other failure is told or thrown: it must not look like "no mail". */
function storedIn<T>(ref: Ref, outcome: Outcome<T> | undefined, onDamage?: OnDamage): T[] {
  if (outcome?.ok) return [outcome.value];
  if (!outcome || outcome.failure.code === "not_found") return [];
  if (!onDamage || outcome.failure.code !== "unreadable") throw outcome.failure;
  onDamage(ref, outcome.failure);
  return [];
}

/** During a first sync, the newest pages are in the index already. One exchange gives their flags, unless the inbox is watched. */
async function indexedAt(account: Account, refs: Ref[]): Promise<IdentifiedMessage[] | undefined> {
  if (!indexMayAnswer() || account.index !== "full" || account.reader.capabilities.local) return undefined;
  const ids = refs.flatMap((ref) => idAt(account, ref) ?? []);
  if (ids.length < refs.length || refs.length > BATCH) return undefined;
  const emails = account.mailIndex.get(ids);
  const isUsable = ({ ref, flags, message }: IdentifiedMessage, i: number) =>
    sameRef(ref, refs[i] as Ref) && message.extent === "whole" && !hasFlag(flags, DRAFT);
  if (emails.length < refs.length || !emails.every(isUsable)) return undefined;
  const placements = await (emails.every(({ mailboxes }) => mailboxes.includes("INBOX"))
    ? currentPlacements(account, emails)
    : account.reader.stat(refs));
  return emails.flatMap((email, i) => (placements[i] ? { ...email, ...placements[i] } : []));
}

/** Of several messages, very long texts are cut short. */
export async function fetchEmails(
  account: Account,
  refs: Ref[],
  depth: Depth,
  onDamage?: OnDamage,
): Promise<IdentifiedMessage[]> {
  const indexed = depth === "snippet" && refs.length > 0 && (await indexedAt(account, refs));
  if (indexed) return indexed;
  const ask = async (some: Ref[], budget: FetchBudget): Promise<Outcome<IdentifiedMessage>[]> => {
    const outcomes = await account.reader.fetch(some, depth, budget);
    const stored = outcomes.flatMap((outcome) => (outcome.ok ? [outcome.value] : []));
    const emails = (await recordSeen(account, stored)).values();
    return outcomes.map((outcome) => (outcome.ok ? ok(emails.next().value as IdentifiedMessage) : outcome));
  };
  const found = new Map<Ref, IdentifiedMessage>();
  for (const batch of batches(refs, BATCH)) {
    for await (const [ref, outcome] of fetchInChunks(batch, ask)) {
      for (const email of storedIn(ref, outcome, onDamage))
        found.set(ref, refs.length > 1 ? withTextCut(email, LIMITS.skimLength) : email);
    }
  }
  return refs.flatMap((ref) => found.get(ref) ?? []);
}

/** Without labels, being in one mailbox rules out all others, and the provider need not hear of them. */
async function within(account: Account, mailbox: Mailbox, query: Query): Promise<Query> {
  const labelled = (await mailboxesOf(account)).some(({ kind }) => kind === "label");
  return mapTerms(query, (term) => {
    if (term.kind !== "mailbox") return term;
    if (term.name === mailbox.name) return EVERYTHING;
    return labelled ? term : NOTHING;
  });
}

/** Every message of these mailboxes, in the window's order, unless there are more than `most`. */
export async function allIfFew(account: Account, mailboxes: Mailbox[], { order }: Window, most: number) {
  const all = new Map<Mailbox, Ref[]>();
  let left = most;
  for (const mailbox of mailboxes) {
    const { refs, total, gaps } = await askProvider(account, mailbox, EVERYTHING, {
      order,
      offset: 0,
      limit: left + 1,
    });
    left -= total;
    if (left < 0 || gaps.length > 0) return undefined;
    all.set(mailbox, refs);
  }
  return all;
}

/**
 * The provider's own search of one mailbox, with its guesses checked so that it means what the index means.
 * `candidates` stands in for the guesses.
 */
export async function askProvider(
  account: Account,
  mailbox: Mailbox,
  asked: Query,
  window: Window,
  onDamage?: OnDamage,
  candidates?: Ref[],
): Promise<Hits> {
  const query = await within(account, mailbox, asked);
  if (isNothing(query)) return { refs: [], total: 0, gaps: [] };
  const found: Found = candidates
    ? { exact: false, refs: candidates }
    : await account.reader.find(mailbox.name, query, window);
  const gaps = found.gap ? [found.gap] : [];
  if (found.exact) return { refs: found.refs, total: found.total, gaps };

  const end = window.offset + window.limit;
  const deadline = Date.now() + CHECKING_TIME_MS;
  const enough = account.reader.capabilities.local ? Number.POSITIVE_INFINITY : CHECKED_FOR_A_TOTAL;
  const depth = needsText(query) ? "text" : "headers";
  const refs: Ref[] = [];
  let checked = 0;
  for (const batch of batches(found.refs, BATCH)) {
    if (Date.now() > deadline || (refs.length > end && checked >= enough)) {
      gaps.push(
        `Only the ${window.order} part of ${mailbox.name} in account ${account.name} was searched, so the total may be higher. Narrow the search, or let the index finish.`,
      );
      break;
    }
    const hits = new Map<Ref, Ref>();
    for await (const [ref, outcome] of fetchInChunks(batch, (some, budget) =>
      account.reader.fetch(some, depth, budget),
    )) {
      for (const stored of storedIn(ref, outcome, onDamage)) if (matches(query, stored)) hits.set(ref, stored.ref);
    }
    refs.push(...batch.flatMap((ref) => hits.get(ref) ?? []));
    checked += batch.length;
  }
  return { refs: refs.slice(window.offset, end), total: refs.length, gaps };
}

/** All of a few matches, straight from the provider, whether or not `allowed_senders` shows them. */
export async function lookUp(
  account: Account,
  mailbox: Mailbox,
  query: Query,
  depth: Depth,
): Promise<IdentifiedMessage[]> {
  const { refs } = await askProvider(account, mailbox, query, { order: "newest", offset: 0, limit: 1_000 });
  return fetchEmails(account, refs, depth);
}

/** This one mailbox cannot be searched, which is no reason to give up on the others. */
export const isUnreadable = (error: unknown): error is Failure =>
  isFailure(error, "mailbox_not_found", "permission_denied", "provider_error");
