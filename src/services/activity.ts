import type { Account, Profile } from "../messages/account.ts";
import { canUndo } from "../messages/changes/undo.ts";
import { hidesMail } from "../messages/visibility.ts";
import type { ChangeRecord } from "../store/state/changes.ts";
import type { Rule } from "../store/state/rules.ts";
import type { SendRecord, SendStatus } from "../store/state/sends.ts";
import { type Delivery, type Done, describeDelivery, describeRequest, waitingDelivery } from "./outbox/delivery.ts";
import { canKeepAsDraft } from "./outbox/keep-as-draft.ts";

/** As `get_activity` gives it. */
export interface Activity {
  kind: "send" | "held" | "change";
  time: string;
  account: string;
  result: string;
  status: SendStatus | "done" | "undone" | "unfinished";
  subject?: string;
  recipients?: string[];
  delivery?: Delivery;
  approval_id?: string;
  changed?: number | null;
  undo_id?: string | null;
}

const NOT_SENT: Partial<Record<SendStatus, string>> = {
  expired: "nobody approved it within a day",
  rejected: "it was rejected",
  replaced: "a later version of the draft took its place",
  cancelled: "it was cancelled",
  drafted: "it was kept as a draft",
};

function deliveryOf(record: SendRecord): Delivery | Done | undefined {
  const { status, summary, delivery } = record;
  if (status === "held" || status === "scheduled") return waitingDelivery(record);
  if (delivery) return { ...JSON.parse(delivery), owed: undefined };
  if (NOT_SENT[status]) return undefined;
  const reason = status === "sending" ? "still under way" : "the program stopped while sending";
  return {
    status: "unknown",
    sent_copy: "unknown",
    recipients: summary.recipients.map((address) => ({ address, status: "unknown", reason })),
  };
}

function ofSend(record: SendRecord, rules: Rule[]) {
  const { status, summary, note } = record;
  const delivery = deliveryOf(record);
  const recoverable = status !== "held" && canKeepAsDraft(record);
  const outcome = delivery
    ? (summary.request ? describeRequest : describeDelivery)(delivery)
    : `Not ${summary.request ? "done" : "sent"}: ${NOT_SENT[status]}.`;
  return {
    kind: status === "held" ? ("held" as const) : ("send" as const),
    status,
    result: [
      summary.request && delivery?.status === "unknown" ? "It is under way or was interrupted." : outcome,
      note,
      recoverable && status !== "scheduled" && "Its text is kept: undo saves it as a draft.",
    ]
      .filter(Boolean)
      .join(" "),
    subject: summary.subject,
    recipients: summary.recipients,
    delivery: delivery && !summary.request && delivery.status !== "done" ? delivery : undefined,
    approval_id: delivery?.approval_id,
    undo_id: recoverable ? record.id : rules.find(({ id }) => id === delivery?.undo_id)?.id,
  };
}

/** A few subjects, so that a person can tell one change from another. Only the index is asked, to stay instant. */
function examplesOf(profile: Profile, account: Account | undefined, { id, changed, operation }: ChangeRecord): string {
  if (!account || account.index === "off" || hidesMail(account) || operation.kind === "draft") return "";
  const emails = account.mailIndex.get(profile.state.changes.someEmailIds(id, 3));
  const subjects = emails.map(({ message }) => JSON.stringify([...(message.subject ?? "")].slice(0, 60).join("")));
  if (subjects.length === 0) return "";
  return ` (${subjects.join(", ")}${(changed ?? 0) > subjects.length ? " and others" : ""})`;
}

function ofChange(profile: Profile, record: ChangeRecord, account: Account | undefined) {
  const finished = record.result === null ? ("unfinished" as const) : ("done" as const);
  const isOver = record.operation.later === "snooze" && profile.state.snoozes.waiting(record.id).length === 0;
  return {
    kind: "change" as const,
    status: record.undoneBy ? ("undone" as const) : finished,
    result:
      (record.result ?? `A change (${record.operation.kind}) is under way or was interrupted.`) +
      examplesOf(profile, account, record),
    changed: record.changed,
    undo_id: canUndo(record) && !isOver ? record.id : null,
  };
}

/** A send is dated by when it left or was given up, which may be long after it was held. */
const timeOf = (record: SendRecord | ChangeRecord): number =>
  "summary" in record && record.status !== "held" ? record.updated : record.created;

/** What is held, scheduled or snoozed, however long ago that was done. */
export function waitingRecords({ state: { sends, changes, snoozes } }: Profile): (SendRecord | ChangeRecord)[] {
  const snoozed = new Set(snoozes.waiting().map(({ changeId }) => changeId));
  return [...[...snoozed].flatMap((id) => changes.get(id) ?? []), ...sends.held(), ...sends.scheduled()];
}

/** Sends, held mail and changes, newest first. */
export async function recentActivity(
  profile: Profile,
  since: number,
  limit: number,
  waiting = false,
): Promise<Activity[]> {
  return (await recentRecords(profile, since, limit, waiting)).map(({ activity }) => activity);
}

/** The same, each with the journal's record. */
export async function recentRecords(profile: Profile, since: number, limit: number, waiting = false) {
  const accounts = new Map((await profile.accounts()).map((account) => [account.key, account]));
  const { sends, changes } = profile.state;
  const records = waiting
    ? waitingRecords(profile).filter(({ created }) => created >= since)
    : [...changes.recent(since, limit), ...sends.recent(since, limit)];
  return records
    .sort((a, b) => timeOf(b) - timeOf(a))
    .slice(0, limit)
    .map((record) => {
      const activity: Activity = {
        time: new Date(timeOf(record)).toISOString(),
        account: accounts.get(record.account)?.name ?? record.account.replace(/\/.*/, ""),
        ...("summary" in record
          ? ofSend(record, profile.state.rules.all())
          : ofChange(profile, record, accounts.get(record.account))),
      };
      return { record, activity };
    });
}
