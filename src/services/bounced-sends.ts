import { sameAddress } from "../mail/address.ts";
import { dateOf } from "../mail/email.ts";
import { BOUNCES_WITHIN_MS, CLOCK_SKEW_MS, type Undelivered } from "../mail/triage/bounce.ts";
import type { Profile } from "../messages/account.ts";
import type { Activity } from "./activity.ts";
import { type Bounce, bouncesOfMailSent, ifBouncesKnown } from "./bounces.ts";

export type BouncedSend = Activity & { bounced?: (Undelivered & { email_id: string })[] };

/** `sends` are newest first. Without a copy in Sent, a bounce belongs to the last send to its address. */
function sendOf({ email, failed, sent }: Bounce, sends: Activity[]): Activity | undefined {
  const id = sent?.message.messageId ?? email.message.inReplyTo;
  if (id) return sends.find(({ delivery }) => delivery?.message_id === id);
  return sends.find(({ time, recipients = [] }) => {
    const age = dateOf(email) - Date.parse(time);
    const fits = age >= -CLOCK_SKEW_MS && age <= BOUNCES_WITHIN_MS;
    return fits && recipients.some((each) => failed.some(({ address }) => sameAddress(address, each)));
  });
}

/** A server may accept a message and return it later. This adds such bounces to the sends that they answer. */
export async function withBouncedSends(
  profile: Profile,
  activity: Activity[],
  warnings: string[],
): Promise<BouncedSend[]> {
  const bounced = new Map<Activity, NonNullable<BouncedSend["bounced"]>>();
  const joining = (await profile.accounts()).map(async (account) => {
    const sends = activity.filter(
      (each) => each.account === account.name && ["sent", "partial", "unknown"].includes(each.status),
    );
    if (sends.length === 0) return;
    const earliest = Math.min(...sends.map(({ time }) => Date.parse(time)));
    for (const bounce of (await ifBouncesKnown(account, warnings, (gaps) =>
      bouncesOfMailSent(account, earliest, Date.now(), gaps),
    )) ?? []) {
      const send = sendOf(bounce, sends);
      if (!send) continue;
      const known = bounced.get(send) ?? [];
      // The latest report on an address stands.
      const fresh = bounce.failed.filter(({ address }) => !known.some((each) => sameAddress(each.address, address)));
      bounced.set(send, [...known, ...fresh.map((each) => ({ ...each, email_id: bounce.email.emailId }))]);
    }
  });
  await Promise.all(joining);
  return activity.map((entry) => {
    const reports = bounced.get(entry) ?? [];
    if (reports.length === 0) return entry;
    const later = reports.map(
      ({ address, status }) => `It later ${status === "failed" ? "bounced" : "was delayed"} for ${address}.`,
    );
    return { ...entry, result: [entry.result, ...later].join(" "), bounced: reports };
  });
}
