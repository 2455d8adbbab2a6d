import { isOwn, ownAddresses } from "../accounts/naming.ts";
import { Failure } from "../failure.ts";
import { addressKey } from "../mail/address.ts";
import { dateOf, type IdentifiedMessage, senderOf } from "../mail/email.ts";
import { and, or, type Query } from "../mail/query/query.ts";
import {
  BOUNCES_WITHIN_MS,
  CLOCK_SKEW_MS,
  returnedBy,
  type Undelivered,
  undeliveredIn,
} from "../mail/triage/bounce.ts";
import { kindByHeaders } from "../mail/triage/kind.ts";
import type { Account } from "../messages/account.ts";
import { findEmails } from "../messages/find/find.ts";
import { accentGaps } from "../messages/find/gaps.ts";
import { mailboxesOf, storesIn } from "../messages/mailboxes.ts";
import { unlessSilent } from "../messages/offline/waiting.ts";
import { withText } from "../messages/with-text.ts";

const MOST = 100;
const BOUNCE: Query = { kind: "is", value: "bounce" };

export interface Bounce {
  email: IdentifiedMessage;
  failed: Undelivered[];
  /** The user's message that came back, if it is still there. */
  sent?: IdentifiedMessage;
}

/** `gaps`, here and below, gains what a search could not cover. */
async function find(account: Account, query: Query, depth: "headers" | "text", gaps: string[]) {
  const mailboxes = storesIn(await mailboxesOf(account)).filter(({ role }) => role !== "drafts");
  const page = { order: "newest", offset: 0, limit: MOST } as const;
  const found = await findEmails([{ account, mailboxes, query, named: false }], page, depth);
  // An address has one spelling.
  const needless = [...gaps, ...accentGaps(account, query, found)];
  gaps.push(...found.gaps.filter((gap) => !needless.includes(gap)));
  return found.emails;
}

const between = (from: number, to: number) => and({ kind: "after", time: from }, { kind: "before", time: to });

/** Finds what these bounces are about. */
export async function joinBounces(account: Account, emails: IdentifiedMessage[], gaps: string[]): Promise<Bounce[]> {
  if (emails.length === 0) return [];
  const bounces = (await withText(account, emails)).emails.map((email) => ({
    email,
    failed: undeliveredIn(email.message),
  }));
  const addresses = [...new Set(bounces.flatMap(({ failed }) => failed.map(({ address }) => address)))].slice(0, 20);
  if (addresses.length === 0) return bounces;
  const dates = emails.map(dateOf);
  const query = and(
    { kind: "sender", patterns: ownAddresses(account) },
    between(Math.min(...dates) - BOUNCES_WITHIN_MS, Math.max(...dates) + CLOCK_SKEW_MS),
    or(...addresses.map((value): Query => ({ kind: "contains", field: "recipients", value }))),
  );
  const sent = await find(account, query, "headers", gaps);
  return bounces.map((bounce) => ({ ...bounce, sent: returnedBy(bounce.email, bounce.failed, sent) }));
}

/** The bounces of what was sent between two times, newest first. */
export async function bouncesOfMailSent(account: Account, from: number, to: number, gaps: string[]): Promise<Bounce[]> {
  return joinBounces(
    account,
    await find(account, and(BOUNCE, between(from - CLOCK_SKEW_MS, to + BOUNCES_WITHIN_MS)), "text", gaps),
    gaps,
  );
}

export interface BouncedAddress {
  /** The bounce. */
  emailId: string;
  date: number;
  reason: string;
}

/** The last bounce of each of these addresses, by `addressKey`, unless mail has come from the address since. */
export async function bouncedAddresses(
  account: Account,
  addresses: string[],
  gaps: string[],
): Promise<Map<string, BouncedAddress>> {
  const wanted = new Set(addresses.map(addressKey));
  const bounced = new Map<string, BouncedAddress>();
  if (wanted.size === 0) return bounced;
  const naming = or(...[...wanted].map((value): Query => ({ kind: "words", field: "text", value })));
  // An index of headers has few bounces to read, which is quicker than a search of the provider's text.
  const found = await find(account, account.index === "headers" ? BOUNCE : and(BOUNCE, naming), "text", gaps);
  for (const email of (await withText(account, found)).emails) {
    for (const { address, status, reason } of undeliveredIn(email.message)) {
      const key = addressKey(address);
      if (status === "failed" && wanted.has(key) && !bounced.has(key))
        bounced.set(key, { emailId: email.emailId, date: dateOf(email), reason });
    }
  }
  if (bounced.size === 0) return bounced;
  const since = or(
    ...[...bounced].map(([key, { date }]) =>
      and({ kind: "sender", patterns: [key] }, { kind: "after", time: date + 1 }),
    ),
  );
  for (const email of await find(account, since, "headers", gaps))
    if (!email.message.automated) bounced.delete(addressKey(senderOf(email)));
  return bounced;
}

/** A conversation with the bounces of its messages, and with what its bounces returned. Many name no Message-ID. */
export async function withBounces(
  account: Account,
  thread: IdentifiedMessage[],
  gaps: string[],
): Promise<IdentifiedMessage[]> {
  const ids = new Set(thread.map(({ emailId }) => emailId));
  const dates = thread.filter((email) => isOwn(account, senderOf(email))).map(dateOf);
  const bounces =
    dates.length > 0
      ? await bouncesOfMailSent(account, Math.min(...dates), Math.max(...dates), gaps)
      : await joinBounces(
          account,
          thread.filter(({ message }) => kindByHeaders(message) === "bounce"),
          gaps,
        );
  const messageIds = new Set(thread.flatMap(({ message }) => message.messageId ?? []));
  const has = ({ emailId, message }: IdentifiedMessage) => ids.has(emailId) || messageIds.has(message.messageId ?? "");
  const joined = bounces.flatMap(({ email, sent }) =>
    sent && has(email) !== has(sent) ? [has(email) ? sent : email] : [],
  );
  return joined.length === 0 ? thread : [...thread, ...joined].sort((a, b) => dateOf(a) - dateOf(b));
}

/** Extra evidence must not cost an answer: where the search fails or the provider is silent, there is a warning instead. */
export async function ifBouncesKnown<T>(
  account: Account,
  warnings: string[],
  work: (gaps: string[]) => Promise<T>,
): Promise<T | undefined> {
  try {
    const gaps: string[] = [];
    const known = await unlessSilent(account, work(gaps));
    const gap = gaps.find((each) => !warnings.includes(each));
    if (gap) warnings.push(`A bounce may have been missed. ${gap}`);
    return known;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    warnings.push(`Bounces in account ${account.name} could not be looked for: ${error.reason}.`);
    return undefined;
  }
}
