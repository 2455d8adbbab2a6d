import type { Depth, Outcome } from "../backends/backend.ts";
import { type FetchBudget, isDeferred } from "../backends/fetch-budget.ts";
import { unwrap } from "../backends/outcome.ts";
import { type Failure, isFailure } from "../failure.ts";
import { DRAFT, hasFlag, type IdentifiedMessage, type Placement, type Ref, sameRef } from "../mail/email.ts";
import type { IdRecord } from "../store/state/ids.ts";
import type { Account } from "./account.ts";
import { followMoves, noSuchMessage } from "./ids/follow.ts";
import type { Handle } from "./ids/handle.ts";
import { isGone } from "./ids/not-seen.ts";
import { recordReread, recordSeen } from "./ids/places.ts";
import { currentPlacements, fetchedOrIndexed } from "./offline/from-index.ts";
import { fromProviderOnly } from "./offline/scope.ts";
import { withRetrievedText } from "./retrieve.ts";
import { hidesMail, visibilityOf } from "./visibility.ts";

/** The account failed, not this one message. */
export const isOutage = (failure: Failure): boolean =>
  isFailure(failure, "auth_failed", "connection_failed", "timeout", "permission_denied", "rate_limited");

const refOf = ({ mailbox, key }: IdRecord): Ref => ({ mailbox, key });

async function fromProvider(account: Account, records: IdRecord[], depth: Depth, budget?: FetchBudget) {
  const fetched = await account.reader.fetch(records.map(refOf), depth, budget);
  const stored = fetched.flatMap((outcome) => (outcome.ok ? [outcome.value] : []));
  const emails = await recordSeen(account, stored);
  const byId = new Map(emails.map((email) => [email.emailId, email]));
  return records.map(({ emailId }, i): Outcome<IdentifiedMessage> | undefined => {
    const outcome = fetched[i];
    if (outcome?.ok === false && !isFailure(outcome.failure, "not_found", "mailbox_not_found")) return outcome;
    const value = byId.get(emailId);
    return value && { ok: true, value };
  });
}

/** The index supplies the text, and one exchange with the provider proves the message is still there. */
async function fromIndexOrProvider(account: Account, records: IdRecord[], depth: Depth, budget?: FetchBudget) {
  const indexed = new Map(
    (account.index === "off" ? [] : account.mailIndex.get(records.map(({ emailId }) => emailId))).map((e) => [
      e.emailId,
      e,
    ]),
  );
  const usable = (record: IdRecord) => {
    const email = indexed.get(record.emailId);
    // Some providers edit a draft in place.
    if (!email || !sameRef(email.ref, record) || hasFlag(email.flags, DRAFT)) return undefined;
    if (email.outdated && depth === "text") return undefined;
    return depth === "headers" || email.message.extent === "whole" ? email : undefined;
  };
  const known = account.reader.capabilities.local ? [] : records.flatMap((record) => usable(record) ?? []);
  const knownIds = new Set(known.map(({ emailId }) => emailId));
  const unknown = records.filter(({ emailId }) => !knownIds.has(emailId));
  const copies = unknown.map(({ emailId }) => {
    const email = indexed.get(emailId);
    return depth === "headers" || email?.message.extent === "whole" ? email : undefined;
  });
  const [placements, fetched] = await Promise.all([
    known.length > 0 ? currentPlacements(account, known) : [],
    unknown.length > 0 ? fetchedOrIndexed(account, copies, () => fromProvider(account, unknown, depth, budget)) : [],
  ]);
  const outcomes = new Map<string, Outcome<IdentifiedMessage> | undefined>();
  known.forEach((email, i) => {
    outcomes.set(email.emailId, placements[i] ? { ok: true, value: { ...email, ...placements[i] } } : undefined);
  });
  unknown.forEach(({ emailId }, i) => {
    const outcome = fetched[i];
    // Only the index knows of threads that a later message joined.
    const threadId = indexed.get(emailId)?.threadId;
    outcomes.set(emailId, outcome?.ok && threadId ? { ok: true, value: { ...outcome.value, threadId } } : outcome);
  });
  const reread = fetched.flatMap((each) =>
    each?.ok && depth === "text" && !each.value.outdated && indexed.get(each.value.emailId)?.outdated ? each.value : [],
  );
  recordReread(account, reread);
  return records.map(({ emailId }) => outcomes.get(emailId));
}

export async function readEmails(
  account: Account,
  handles: Handle[],
  depth: Depth,
  budget?: FetchBudget,
): Promise<Outcome<IdentifiedMessage>[]> {
  const visible = await visibilityOf(account);
  const outcomes = await followMoves(account, handles, (records) =>
    fromIndexOrProvider(account, records, depth, budget),
  );
  return outcomes.map((outcome, i) => {
    if (isDeferred(outcome)) return outcome;
    // Headers are read first wherever mail can be hidden; a message whose sender cannot be told counts as hidden.
    const unknown = hidesMail(account) && depth === "headers";
    const hidden = outcome.ok ? !visible(outcome.value) : unknown && !isOutage(outcome.failure);
    return hidden ? { ok: false, failure: noSuchMessage(handles[i]?.emailId ?? "") } : outcome;
  });
}

/**
 * Where these messages stand now. It reads no more of them than `allowed_senders` requires. That does not apply to
 * `journalled` ones, which were visible when changed: one's own mail is hidden once it leaves Sent or Drafts.
 */
export function placementsOf(account: Account, handles: Handle[], journalled: boolean): Promise<Outcome<Placement>[]> {
  return fromProviderOnly<Outcome<Placement>[]>(account, () => {
    if (hidesMail(account) && !journalled) return readEmails(account, handles, "headers");
    return followMoves(account, handles, async (records) =>
      (await account.reader.stat(records.map(refOf))).map((value) => (value ? { ok: true, value } : undefined)),
    );
  });
}

/** Confirmed by the provider, so that its ref can be used. */
export async function readOne(handle: Handle, depth: Depth): Promise<IdentifiedMessage> {
  const [outcome] = await fromProviderOnly(handle.account, () => readEmails(handle.account, [handle], depth));
  if (outcome?.ok === false && isGone(outcome.failure)) throw noSuchMessage(handle.typed ?? handle.emailId);
  return depth === "text" ? withRetrievedText(handle.account, unwrap(outcome)) : unwrap(outcome);
}
