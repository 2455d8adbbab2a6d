import { isFailure, toFailure } from "../../failure.ts";
import { formatAddress } from "../../mail/address.ts";
import type { Draft } from "../../mail/compose/draft.ts";
import { timeWithZone } from "../../mail/time/future.ts";
import type { Account, Profile } from "../../messages/account.ts";
import { isInSent } from "../../messages/changes/sent-copy.ts";
import { visibilityOf } from "../../messages/visibility.ts";
import type { SendRecord } from "../../store/state/sends.ts";
import { sourceDraft } from "./follow-up.ts";
import type { OutboxItem } from "./held.ts";
import { answersTo } from "./thread-watch.ts";

// What is asked of scheduled mail when its time has come.

const LATEST_MS = 3_600_000;
/** How far the provider's clock may be behind ours. */
const SKEW_MS = 5 * 60_000;

/** The thread's root and the message answered: whatever else is in the thread names one of them. */
const anchorsOf = ({ references, inReplyTo }: Draft) =>
  [...new Set([references[0], inReplyTo])].filter((id) => id != null);

/** What its thread holds now, so that a later answer can be told apart. Undefined where the provider cannot say. */
export function threadNow(account: Account, draft: Draft): Promise<string[] | undefined> {
  return answersTo(account, anchorsOf(draft), Date.now()).then(
    (emails) => emails.map(({ emailId }) => emailId),
    () => undefined,
  );
}

/** What has happened at the provider that its author would want to know first. Throws where it cannot say. */
export async function changeSince(profile: Profile, account: Account, record: SendRecord, item: OutboxItem) {
  // A whole disk that is rolled back leaves no other sign. Sending does not depend on Sent being in reach.
  if (item.sendAt && (await isInSent(account, item.message.draft.messageId).catch(() => false)))
    return "It is in Sent already, so it has gone out once. Approving it sends it a second time.";
  const { draft } = item.followUp;
  // Deleting the draft is how a person would cancel it from another program, and one that is gone may have been sent.
  if (draft && !(await sourceDraft(profile, draft)))
    return `Its draft ${draft.emailId} has been changed, sent or deleted since it was scheduled.`;
  return answerSince(profile, account, record, item);
}

/** Mail that only waits out `undo_send_seconds` is not looked into. */
async function answerSince({ state }: Profile, account: Account, record: SendRecord, item: OutboxItem) {
  if (item.sendAt !== record.sendAt) return undefined;
  const { draft } = item.message;
  const since = record.created - (item.thread ? SKEW_MS : 0);
  // Two messages that were scheduled in one thread are both meant to go.
  const planned = (messageId: string) =>
    state.sends
      .recent(record.created - 366 * 24 * LATEST_MS, 1_000)
      .some(({ summary, delivery }) => summary.askedFor && delivery?.includes(messageId));
  const answer = (await answersTo(account, anchorsOf(draft), record.created)).find(
    ({ emailId, received, message: { messageId } }) =>
      received >= since &&
      !item.thread?.includes(emailId) &&
      !(messageId && (draft.references.includes(messageId) || planned(messageId))),
  );
  if (!answer) return undefined;
  if (!(await visibilityOf(account))(answer)) return "Someone has written in its thread since it was scheduled.";
  const who = answer.message.from ? formatAddress(answer.message.from) : "Someone";
  return `${who} has written in its thread since it was scheduled (${answer.emailId}).`;
}

export const isTooLate = ({ sendAt }: SendRecord): boolean => sendAt !== null && Date.now() - sendAt > LATEST_MS;

/** Why a person must decide instead, short of an answer. `check` throws what the outbox objects to. */
export function reasonToHold(
  { state }: Profile,
  account: Account,
  record: SendRecord,
  check: () => void,
): string | undefined {
  if (state.sends.isRestored(record))
    return "Postwright's data has been restored or copied since it was scheduled, so it may have been sent or cancelled already.";
  if (isTooLate(record)) {
    return `It was due at ${timeWithZone(record.sendAt ?? 0)}, and is over an hour late. ${record.note ?? ""}`.trim();
  }
  if (account.mode === "ask" && !record.approved) return "The account is in ask mode now, and nobody has approved it.";
  try {
    check();
    return undefined;
  } catch (error) {
    // A config that is being edited is no reason yet.
    if (isFailure(error, "config_error")) throw error;
    return `It could not be sent when it was due (${toFailure(error).reason}).`;
  }
}
