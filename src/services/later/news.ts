// What has happened while nobody was looking, for the overview.
import { hasFlag, type IdentifiedMessage, SEEN } from "../../mail/email.ts";
import { timeWithZone } from "../../mail/time/future.ts";
import type { Account, Profile } from "../../messages/account.ts";
import { countOf } from "../../messages/changes/gate.ts";
import { findEmails } from "../../messages/find/find.ts";
import { handlesOf } from "../../messages/ids/handle.ts";
import { everydayIn, findMailbox, mailboxesOf } from "../../messages/mailboxes.ts";
import { readEmails } from "../../messages/read.ts";
import type { SendRecord, SendStatus } from "../../store/state/sends.ts";
import { effectOf } from "./rules.ts";
import { writingAgain } from "./unsubscribe.ts";

const MOST_RETURNED = 25;
const MOST_LOOKED_AT = 2_000;

interface Returned {
  email: IdentifiedMessage;
  reason: string;
}

/** What has come back and is still unread where it came to. Mail whose time has come counts, though it is yet to be moved. */
async function returnedMail({ state }: Profile, account: Account, after: number): Promise<Returned[]> {
  const due = state.snoozes
    .waiting()
    .filter((each) => each.account === account.key && each.mailbox !== null && each.until <= Date.now());
  const snoozes = [...due, ...state.snoozes.returned(account.key, after)];
  if (snoozes.length === 0) return [];
  const inbox = (await findMailbox(account, "@inbox"))?.name;
  const emailIds = snoozes.map(({ emailId }) => emailId);
  const read = await readEmails(account, handlesOf(account, emailIds), "snippet");
  return snoozes.flatMap(({ status, mailbox, origin }, i) => {
    const outcome = read[i];
    if (!outcome?.ok) return [];
    const { flags, mailboxes } = outcome.value;
    const waits =
      (status !== "returned" && mailboxes.includes(mailbox ?? "")) ||
      (!hasFlag(flags, SEEN) && mailboxes.some((name) => name === origin || name === inbox));
    const reason = mailbox === null ? "Reminder: nobody has replied" : "Back from snooze";
    return waits ? [{ email: outcome.value, reason }] : [];
  });
}

/** Removed rules count too, or a thief could tidy up after one. */
function filedByRules({ state }: Profile, account: Account, since: number) {
  const rules = state.rules.all();
  return [...state.rules.filedSince(account.key, since)].map(([id, filed]) => {
    const rule = rules.find((each) => each.id === id);
    return { id, rule: rule ? `${rule.query}: ${effectOf(rule)}` : "since removed", filed };
  });
}

async function stillWriting(profile: Profile, account: Account, since: number) {
  const asked = [...profile.state.unsubscribes.of(account.key).values()];
  if (asked.length === 0) return [];
  const query = { kind: "arrived", time: Math.max(since, Math.min(...asked)) } as const;
  const search = { account, mailboxes: everydayIn(await mailboxesOf(account)), query, named: false };
  const { emails } = await findEmails([search], { order: "newest", offset: 0, limit: MOST_LOOKED_AT }, "headers");
  return writingAgain(profile, account, emails);
}

const ENDINGS: Partial<Record<SendStatus, string>> = {
  expired: "was not sent",
  partial: "reached only some of its recipients",
  unknown: "may not have been sent",
};

/** Its author was told "scheduled", and no call was there to hear what came of it. */
function mishapOf({ id, status, sendAt, summary, note, updated }: SendRecord, since: number): string[] {
  const opening = `${JSON.stringify(summary.subject.slice(0, 60))}, scheduled for ${timeWithZone(sendAt ?? 0)},`;
  if (status === "held" && note)
    return [
      `${opening} was not sent. ${note} It waits for the owner's approval as ${id}; undo with that id leaves a draft.`,
    ];
  if (status === "scheduled" && note) return [`${opening} has not gone yet. ${note}`];
  const ending = ENDINGS[status];
  return ending && updated >= since ? [`${opening} ${ending}; get_activity says more.`] : [];
}

/** Said beforehand, while there is time to schedule it anew. */
function restoredMail({ state: { sends } }: Profile, account: Account): string[] {
  const ids = sends
    .scheduled()
    .flatMap((each) => (each.account === account.key && sends.isRestored(each) ? each.id : []));
  const what = `scheduled mail (${ids.join(", ")}) will be held for approval at its time`;
  return ids.length > 0
    ? [`Postwright's data has been restored or copied, so ${what}. To avoid that, undo it and schedule it anew.`]
    : [];
}

function stuckWork({ state }: Profile, account: Account): string[] {
  const failing = state.jobs.failing().filter((job) => job.account === account.key);
  const [unfiled, [asleep]] = [
    failing.filter(({ kind }) => kind === "arrival"),
    failing.filter(({ kind }) => kind === "wake"),
  ];
  return [
    ...(unfiled[0] ? [`Rules could not file ${countOf(unfiled.length)} yet (${unfiled[0].problem}).`] : []),
    ...(asleep ? [`A snooze or reminder is due, and could not be carried out yet (${asleep.problem}).`] : []),
  ];
}

/** `told` is when the last overview was made, if only what is new is wanted. */
export async function laterNews(profile: Profile, account: Account, since: number, told = 0) {
  const from = Math.max(since, told);
  const returned = await returnedMail(profile, account, told);
  const more = returned.length - MOST_RETURNED;
  const mishaps = profile.state.sends.dueSince(account.key, since).flatMap((record) => mishapOf(record, from));
  return {
    returned: returned.slice(0, MOST_RETURNED),
    rules: filedByRules(profile, account, from),
    lists: await stillWriting(profile, account, from),
    notes: [
      ...mishaps,
      ...restoredMail(profile, account),
      ...stuckWork(profile, account),
      ...(more > 0 ? [`${more} more messages have come back from snooze, and are unread.`] : []),
    ],
  };
}
