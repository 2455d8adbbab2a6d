import { addressKey } from "../../address.ts";
import { bouncesIn, openBounces } from "./bounces.ts";
import { conversations } from "./conversations.ts";
import { openInvitations } from "./invitations.ts";
import { type Entry, type Mail, type Setting, senderKey, writtenAt } from "./mail.ts";
import { needsReplyIn } from "./needs-reply.ts";
import { noticesIn } from "./notices.ts";
import { otherIn } from "./other.ts";
import { awaitingIn, promisedIn } from "./own-mail.ts";
import { isSuspect, suspectsIn } from "./suspects.ts";

export const LISTS = ["needs_reply", "attention", "invitations", "promised", "awaiting_reply", "suspect"] as const;
export type Lists = Record<(typeof LISTS)[number], Entry[]>;

/** What in this mail needs the user. A received message stands in one list at most. */
export function triage(mails: Mail[], setting: Setting): Lists & { other: Entry[] } {
  const all = mails.toSorted((a, b) => writtenAt(a) - writtenAt(b));
  const threads = conversations(all);
  const bounces = bouncesIn(all, setting);
  const bounced = new Map<Mail, string[]>();
  for (const { bounce } of bounces) {
    if (!bounce?.sent) continue;
    const failed = bounce.failed.flatMap(({ address, status }) => (status === "failed" ? addressKey(address) : []));
    bounced.set(bounce.sent, [...(bounced.get(bounce.sent) ?? []), ...failed]);
  }
  const attention = [...openBounces(bounces, all), ...noticesIn(all, setting)];
  const invitations = openInvitations(all, setting);
  const listed = new Set([...attention.filter(({ tier }) => tier !== "faint"), ...invitations].map(({ mail }) => mail));
  const started = new Map<string, number>();
  for (const [first] of threads) if (first) started.set(senderKey(first), (started.get(senderKey(first)) ?? 0) + 1);
  const open = threads
    .flatMap((thread) => needsReplyIn(thread, setting, started))
    .filter(({ mail }) => !listed.has(mail));
  const replying = new Set(open.map(({ mail }) => mail));
  const isSound = ({ mail }: Entry) => !isSuspect(mail, setting.history);
  const notices = attention.filter(({ mail }) => !replying.has(mail));
  const lists = {
    needs_reply: open.filter(isSound),
    attention: notices.filter(isSound),
    invitations: invitations.filter(isSound),
    promised: threads.flatMap((thread) => promisedIn(thread, all, setting)),
    awaiting_reply: threads.flatMap((thread) => awaitingIn(thread, all, bounced, setting)),
    suspect: suspectsIn(all, [...open, ...notices, ...invitations], setting),
  };
  const placed = Object.values(lists).flatMap((entries) => entries.filter(({ tier }) => tier !== "faint"));
  return {
    ...lists,
    other: otherIn(threads, new Set(placed.flatMap(({ mail, bounce }) => [mail, bounce?.sent ?? mail])), setting),
  };
}
