import { isOwn } from "../../accounts/naming.ts";
import { Failure, isFailure } from "../../failure.ts";
import { SEEN } from "../../mail/email.ts";
import type { Account, Profile } from "../../messages/account.ts";
import { applyFlags, flagStep } from "../../messages/changes/flags.ts";
import { type Change, change, countOf } from "../../messages/changes/gate.ts";
import { applyMoves, moveStep } from "../../messages/changes/move.ts";
import { handleOf, handlesOf } from "../../messages/ids/handle.ts";
import { mailboxNamed } from "../../messages/mailboxes.ts";
import { placementsOf, readOne } from "../../messages/read.ts";
import type { ChangeRecord, FlagStep, MoveStep } from "../../store/state/changes.ts";
import type { Job } from "../../store/state/jobs.ts";
import type { Snooze } from "../../store/state/snoozes.ts";
import { inTurn } from "../jobs.ts";
import { answersTo } from "../outbox/thread-watch.ts";

const UNREAD = { add: [], remove: [SEEN] };
const idsOf = (snoozes: Snooze[]) => snoozes.map(({ emailId }) => emailId);
/** Any failure but that the message is gone, which leaves nothing to bring back. */
const obstacleIn = ({ failed }: Change) => failed.find(({ failure }) => !isFailure(failure, "not_found"))?.failure;

/** Moves back what is still in the Snoozed mailbox. `undoes` is set where the snooze is cancelled. */
async function bringBack(account: Account, snoozes: Snooze[], undoes?: string): Promise<Change> {
  const inbox = await mailboxNamed(account, "@inbox");
  const homes = new Map<string, string>();
  for (const origin of new Set(snoozes.map(({ origin }) => origin))) {
    homes.set(
      origin,
      (await account.reader.mailboxes({ fresh: true })).some(({ name }) => name === origin) ? origin : inbox.name,
    );
  }
  const byId = new Map(snoozes.map((snooze) => [snooze.emailId, snooze]));
  return change<MoveStep>(account, handlesOf(account, idsOf(snoozes)), {
    operation: { kind: "move", later: "wake", incidental: true },
    undoes,
    continues: true,
    plan(placement, emailId) {
      const { mailbox, origin = "" } = byId.get(emailId) ?? {};
      return mailbox && placement.mailboxes.includes(mailbox)
        ? moveStep(placement, mailbox, homes.get(origin) ?? inbox.name)
        : null;
    },
    apply: applyMoves,
    describe: (count) => `Brought ${count} back from snooze`,
  });
}

/** Only a reminder is worth a line of its own in the activity. */
async function markUnread(account: Account, snoozes: Snooze[], reminder: boolean): Promise<void> {
  if (snoozes.length === 0) return;
  const marked = await change<FlagStep>(account, handlesOf(account, idsOf(snoozes)), {
    operation: { kind: "flags", incidental: true },
    continues: true,
    plan: (placement) => flagStep(placement, UNREAD),
    apply: applyFlags,
    describe: (count) =>
      reminder ? `Nobody has replied to ${count}, now marked unread` : `Marked ${count} unread as the snooze ended`,
  });
  const obstacle = obstacleIn(marked);
  // A flag that the provider will not take must not keep the mail away.
  if (obstacle && isFailure(obstacle, "timeout", "connection_failed")) throw obstacle;
}

async function wakeSnoozed(
  { state }: Profile,
  account: Account,
  snoozes: Snooze[],
  { id, attempts }: Job,
): Promise<void> {
  const places = await placementsOf(account, handlesOf(account, idsOf(snoozes)), true);
  const [asleep, back, gone]: [Snooze[], Snooze[], Snooze[]] = [[], [], []];
  let unseen: Failure | undefined;
  for (const [i, snooze] of snoozes.entries()) {
    const place = places[i];
    // One that cannot be found just now does not keep the others asleep.
    if (place?.ok === false && !isFailure(place.failure, "not_found")) unseen ??= place.failure;
    else if (place?.ok && place.value.mailboxes.includes(snooze.mailbox ?? "")) asleep.push(snooze);
    else (place?.ok && snooze.status === "waking" ? back : gone).push(snooze);
  }
  state.snoozes.mark(back, "returned");
  if (asleep.length > 0) {
    state.snoozes.mark(asleep, "waking");
    await markUnread(account, asleep, false);
    const moved = await bringBack(account, asleep);
    const failed = new Set(moved.failed.map(({ emailId }) => emailId));
    state.snoozes.mark(
      asleep.filter(({ emailId }) => !failed.has(emailId)),
      "returned",
    );
    if (moved.failed[0]) throw moved.failed[0].failure;
  }
  // The provider may yet finish a move to Snoozed that broke off.
  if (gone.length > 0 && attempts < 3 && state.changes.wasUnsure(id)) {
    throw new Failure(
      "provider_error",
      "It is unknown whether the mail reached the Snoozed mailbox",
      "It is looked for again",
    );
  }
  state.snoozes.mark(gone, null);
  if (unseen) throw unseen;
}

async function remind({ state }: Profile, account: Account, reminder: Snooze): Promise<void> {
  const email = await readOne(handleOf(account, reminder.emailId), "headers").catch((error) =>
    isFailure(error, "not_found") ? undefined : Promise.reject(error),
  );
  const { messageId } = email?.message ?? {};
  const answers = email && messageId ? await answersTo(account, [messageId], email.received) : [];
  const settled =
    !email?.mailboxes.includes(reminder.origin) ||
    answers.some(({ message }) => !isOwn(account, message.from?.address));
  if (!settled) await markUnread(account, [reminder], true);
  state.snoozes.mark([reminder], settled ? null : "returned");
}

/** The `wake` job. */
export async function wake(profile: Profile, account: Account, job: Job): Promise<void> {
  const due = profile.state.snoozes.waiting(job.id);
  const snoozed = due.filter(({ mailbox }) => mailbox !== null);
  if (snoozed.length > 0) await wakeSnoozed(profile, account, snoozed, job);
  for (const reminder of due) if (reminder.mailbox === null) await remind(profile, account, reminder);
  profile.state.jobs.remove(job);
}

/** Brings the mail back now, as it was. Its time still stands for what could not be moved. */
export function cancelSnooze(profile: Profile, account: Account, record: ChangeRecord): Promise<Change> {
  const { state } = profile;
  const job = { kind: "wake", id: record.id, account: account.key } as const;
  return inTurn(profile, job, async () => {
    const waiting = state.snoozes.waiting(record.id);
    if (waiting.length === 0) {
      throw new Failure(
        "not_found",
        `Nothing waits under ${record.id}: it has come back, or was snoozed anew`,
        "get_activity lists what can still be undone",
      );
    }
    const done: Change =
      record.operation.kind === "reminder"
        ? {
            result: `Cancelled the reminder on ${countOf(waiting.length)}.`,
            changed: waiting.length,
            failed: [],
            undoId: null,
          }
        : await bringBack(account, waiting, record.id);
    const left = new Set(
      done.failed.flatMap(({ emailId, failure }) => (isFailure(failure, "not_found") ? [] : [emailId])),
    );
    state.transaction(() => {
      state.snoozes.mark(
        waiting.filter(({ emailId }) => !left.has(emailId)),
        null,
      );
      if (left.size > 0) return;
      state.jobs.remove(job);
      state.changes.markUndone(record, done.undoId ?? record.id);
    });
    return { ...done, undoId: null };
  });
}
