import type { Submission, Transport } from "../../backends/transport.ts";
import { Failure, isFailure, toFailure } from "../../failure.ts";
import { type Outgoing, recipientsOf } from "../../mail/compose/draft.ts";
import type { Account, Profile } from "../../messages/account.ts";
import { quietly } from "../../messages/changes/writer.ts";
import { settlesWithin } from "../../messages/offline/waiting.ts";
import { HEARTBEAT_MS } from "../../store/state/sends.ts";
import { inTurn } from "../jobs.ts";
import { type Delivery, type Dispatch, listRecipients, statusOf } from "./delivery.ts";
import { file } from "./filing.ts";
import type { OutboxItem } from "./held.ts";

/** A host that gives up on the call would leave the model to guess whether the message went. */
const FILING_MS = 10_000;
const STILL_FILING =
  "The message went out, and is still being filed, since the provider is slow. Do not send it again.";

/** A transport throws a `Failure` only when nothing left. Anything else that it throws proves nothing. */
async function submit(transport: Transport, message: Outgoing): Promise<Submission & { failure?: Failure }> {
  try {
    return await transport.send(message);
  } catch (error) {
    const sure = error instanceof Failure;
    const { reason } = toFailure(error);
    const recipients = recipientsOf(message.draft).map((address) => ({
      address,
      status: sure ? ("failed" as const) : ("unknown" as const),
      reason,
    }));
    return { recipients, warnings: [], failure: sure ? error : undefined };
  }
}

/** Keeps a send from being taken for one whose process has died. */
export function withHeartbeat<T>({ state }: Profile, id: string, work: Promise<T>): Promise<T> {
  const heartbeat = setInterval(() => quietly(() => state.sends.stillSending(id)), HEARTBEAT_MS);
  return work.finally(() => clearInterval(heartbeat));
}

export interface Attempt {
  account: Account;
  transport: Transport;
  id: string;
  item: OutboxItem;
  /** Where it goes back to after a failure that sent nothing. Scheduled mail that is refused for good is held. */
  from?: "held" | "scheduled";
}

/** The same message would meet the same answer later. */
function isFinal({ recipients }: Delivery, failure: Failure): boolean {
  // A password that is not at hand may be later, or to another process. A refused one is not tried again: that locks accounts.
  if (failure.code === "auth_failed") return failure.reason.includes("refused");
  if (failure.code !== "send_failed")
    return !isFailure(failure, "connection_failed", "timeout", "provider_error", "rate_limited");
  return !recipients.some(({ reason }) => reason?.startsWith("4"));
}

function failed(
  { state }: Profile,
  { id, from }: Attempt,
  delivery: Delivery,
  cause?: Failure,
): Omit<Dispatch, "warnings"> {
  const refused = `Nothing was sent: ${listRecipients(delivery.recipients)}`;
  const advice = delivery.recipients.every(({ reason }) => /^4\d\d\b/.test(reason ?? ""))
    ? "The refusal is temporary: wait some minutes, then send it again unchanged"
    : "Correct the cause and send it again";
  const failure = cause ?? new Failure("send_failed", refused, advice);
  const to = from === "scheduled" && !isFinal(delivery, failure) ? "scheduled" : "held";
  const note = `The last attempt failed (${failure.reason}).`;
  if (!from || !quietly(() => state.sends.putBack(id, "sending", to, note))) {
    quietly(() => state.sends.finish(id, "failed", JSON.stringify(delivery)));
    return { delivery, failure };
  }
  const next = `${failure.next}. It stays ${to}${to === "held" ? ` as ${id}, and can be approved again` : ""}`;
  return { delivery: { ...delivery, approval_id: id }, failure: new Failure(failure.code, failure.reason, next) };
}

/**
 * Makes one attempt at a journalled send, and records what came of it before doing anything else. The filing may
 * outlast the answer, so `track` is given it.
 */
export async function dispatch(
  profile: Profile,
  attempt: Attempt,
  track: (filing: Promise<unknown>) => void,
): Promise<Dispatch> {
  const { account, transport, id, item } = attempt;
  const { state } = profile;
  const { message } = item;
  const submission = await withHeartbeat(profile, id, submit(transport, message));
  const { recipients, warnings } = submission;
  const status = statusOf(recipients);
  const delivery: Delivery = { status, sent_copy: "skipped", recipients };
  if (status === "failed") return { ...failed(profile, attempt, delivery, submission.failure), warnings };
  if (status === "unknown") {
    if (submission.sentCopy) delivery.sent_copy = "unknown";
    quietly(() => state.sends.finish(id, status, JSON.stringify(delivery)));
    return { delivery: { ...delivery, undo_id: id, note: "Its text is kept: undo saves it as a draft." }, warnings };
  }

  const owed = { copy: submission.sentCopy === undefined && account.saveToSent, date: message.draft.date };
  delivery.message_id = submission.messageId ?? message.draft.messageId;
  delivery.sent_copy = submission.sentCopy ?? (owed.copy ? "unknown" : "skipped");
  const job = { kind: "file", id, account: account.key } as const;
  quietly(() =>
    state.transaction(() => {
      state.sends.finish(id, status, JSON.stringify({ ...delivery, owed }));
      state.jobs.add(job, account.key);
    }),
  );
  const filing = inTurn(profile, job, async () => {
    // A scheduler may have got there first.
    const recorded = state.sends.get(id);
    if (recorded?.delivery) delivery.sent_copy = JSON.parse(recorded.delivery).sent_copy;
    return file(profile, account, id, item, delivery, owed);
  }).catch((error) => [
    `The message went out, but is not filed yet (${toFailure(error).reason}). Do not send it again.`,
  ]);
  track(filing);
  const filed = (await settlesWithin(FILING_MS, filing)) ? await filing : [STILL_FILING];
  return { delivery: { ...delivery }, warnings: [...warnings, ...filed] };
}
