import { isOwn } from "../accounts/naming.ts";
import { Failure } from "../failure.ts";
import { DAY_MS } from "../limits.ts";
import type { Invitation } from "../mail/calendar/event.ts";
import { dateOf, type IdentifiedMessage } from "../mail/email.ts";
import { and, type Query } from "../mail/query/query.ts";
import { replacementOf } from "../mail/triage/meetings.ts";
import type { Account } from "../messages/account.ts";
import { findEmails } from "../messages/find/find.ts";
import { judge } from "../messages/history/judge.ts";
import { mailboxesOf, storesIn } from "../messages/mailboxes.ts";
import { withText } from "../messages/with-text.ts";

const MOST = 200;

/** A cancellation that leaves the event standing takes off only the attendees that it names (RFC 5546 §3.2.5). */
function removesOthers(account: Account, invitation: Invitation, update: Invitation | undefined): boolean {
  if (update?.method !== "CANCEL" || update.status === "cancelled" || update.attendees.length === 0) return false;
  const namesOwner = ({ attendees }: Invitation) => attendees.some(({ address }) => isOwn(account, address));
  return namesOwner(invitation) && !namesOwner(update);
}

/**
 * Whether a later message has changed or cancelled this one's invitation, with a sentence that says so.
 * `fresh` also finds what arrived a moment ago.
 */
export async function whatReplaced(
  account: Account,
  email: IdentifiedMessage,
  fresh = false,
): Promise<{ emailId?: string; cancelled?: boolean; how?: string; warnings: string[] }> {
  const { invitation, from } = email.message;
  if (invitation?.method !== "REQUEST") return { warnings: [] };
  const patterns = [from, invitation.organizer].flatMap((person) => person?.address || []);
  const query: Query = and(
    { kind: "invite" },
    { kind: "sender", patterns },
    { kind: "after", time: Math.min(dateOf(email), email.received) - DAY_MS },
  );
  try {
    const mailboxes = storesIn(await mailboxesOf(account)).filter(({ role }) => role !== "junk" && role !== "drafts");
    const found = await findEmails(
      [{ account, mailboxes, query, named: fresh }],
      { order: "oldest", offset: 0, limit: MOST },
      "text",
    );
    const { emails, unread } = await withText(account, found.emails);
    const [gap] = [
      ...found.gaps,
      ...(found.total > MOST ? [`Only the next ${MOST} of its sender's ${found.total} invitations were read.`] : []),
      ...(unread > 0 ? [`${unread} of its sender's invitations could not be read.`] : []),
    ];
    const missed = gap ? [`${email.emailId}: A later update to this invitation may have been missed. ${gap}`] : [];
    const others = emails.filter(
      (each) =>
        judge(account, each).cautions.length === 0 && !removesOthers(account, invitation, each.message.invitation),
    );
    const later = replacementOf(email, others);
    const update = later?.message.invitation;
    if (!later || !update) return { warnings: missed };
    const start =
      update.start && `${update.start.wall.replace("T", " ").slice(0, 16)} ${update.start.zone ?? ""}`.trim();
    const cancelled = update.method === "CANCEL" || update.status === "cancelled";
    const how = cancelled
      ? `cancelled by ${later.emailId}`
      : `replaced by ${later.emailId}${start ? `, which starts ${start}` : ""}`;
    return {
      emailId: later.emailId,
      cancelled,
      how,
      warnings: [`${email.emailId}: This invitation was ${how}.`, ...missed],
    };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return {
      warnings: [`${email.emailId}: Later updates to this invitation could not be looked for: ${error.reason}.`],
    };
  }
}
