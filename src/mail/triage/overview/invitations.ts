import { DAY_MS } from "../../../limits.ts";
import { addressKey } from "../../address.ts";
import type { EventTime, Invitation } from "../../calendar/event.ts";
import { clip } from "../../characters.ts";
import { ANSWERED, hasFlag } from "../../email.ts";
import { concerns, instantOf, replacementOf } from "../meetings.ts";
import { type Entry, entryOf, type Mail, type Setting, senderKey, writtenAt } from "./mail.ts";

function isOver({ start, end, rules, moreDates }: Invitation, now: number): boolean {
  const until = (rule: string) => {
    const [, year, month, day] = /UNTIL=(\d{4})(\d\d)(\d\d)/i.exec(rule) ?? [];
    return year ? Date.parse(`${year}-${month}-${day}`) + DAY_MS : Number.POSITIVE_INFINITY;
  };
  const last = end ?? start;
  // Without a zone, it lasts until that day is over everywhere.
  const ends = last ? (instantOf(last) ?? 0) + (last.instant === null ? 1.5 * DAY_MS : 0) : now;
  return Math.max(ends, ...rules.map(until), ...moreDates.map((each) => instantOf(each.start) ?? 0)) < now;
}

function isAnswered(mail: Mail, meetings: Mail[], { history }: Setting): boolean {
  const { invitation, messageId } = mail.message;
  if (hasFlag(mail.flags, ANSWERED) || history.answered.has(messageId ?? "")) return true;
  if (!invitation) return false;
  const me = invitation.attendees.find(({ address }) => history.own.has(addressKey(address)));
  if (me && ["accepted", "declined", "tentative", "delegated"].includes(me.status)) return true;
  return meetings.some((own) => {
    const reply = own.message.invitation;
    if (!own.mine || reply?.method !== "REPLY" || !concerns(reply, invitation)) return false;
    return reply.sequence >= invitation.sequence || writtenAt(own) > writtenAt(mail);
  });
}

const shown = ({ wall, zone }: EventTime) => `${wall.replace("T", " ").slice(0, 16)} ${clip(zone ?? "", 40)}`.trim();

/** Invitations that are the latest word on a meeting still to come, and that the user has not answered. Soonest first. */
export function openInvitations(all: Mail[], setting: Setting): Entry[] {
  const meetings = all.filter(({ kind, message }) => kind === "invitation" || message.invitation);
  const sound = meetings.filter(({ cautions }) => cautions.length === 0);
  return meetings.flatMap((mail) => {
    const { invitation } = mail.message;
    if (mail.mine || !mail.inInbox || isAnswered(mail, meetings, setting)) return [];
    if (!invitation)
      return mail.arrived < setting.since
        ? []
        : entryOf(mail, [[true, -50, "its calendar could not be read"]], { tier: "unsure" });
    if (
      invitation.method !== "REQUEST" ||
      invitation.status === "cancelled" ||
      isOver(invitation, setting.now) ||
      replacementOf(mail, sound)
    )
      return [];
    const earlier = sound.find((each) => replacementOf(each, [mail]))?.message.invitation;
    const was = earlier?.start;
    const moved = was && instantOf(was) !== instantOf(invitation.start);
    const days = ((instantOf(invitation.start) ?? setting.now) - setting.now) / DAY_MS;
    return entryOf(mail, [
      [true, -Math.min(Math.max(days, 0), 365) / 10, "not answered yet"],
      [mail.cautions.length > 0, 0, "see its cautions"],
      [earlier, 0, moved ? `moved from ${shown(was)}` : "replaces an earlier invitation"],
      [mail.cautions.length === 0 && setting.history.contacts.has(senderKey(mail)), 0, "from someone you write to"],
    ]);
  });
}
