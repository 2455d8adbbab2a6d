import { groupBy } from "../../../batches.ts";
import { sameOrganisation } from "../../authenticity/domains.ts";
import { clip } from "../../characters.ts";
import { ANSWERED, hasFlag, SEEN } from "../../email.ts";
import { fold } from "../../query/fold.ts";
import { isMachine, isOffice } from "../kind.ts";
import { actionIn, isSettled } from "../wording/actions.ts";
import { FEW_MESSAGES, isRoutine, patternOf } from "./glance.ts";
import {
  type Entry,
  entryOf,
  isAddressed,
  isInHouse,
  keysOf,
  type Mail,
  recipientKeys,
  type Setting,
  senderKey,
  type Tier,
  writtenAt,
} from "./mail.ts";

const subjectOf = ({ message }: Mail) => fold(message.subject ?? "");

/** `siblings` are all of its sender's messages, and `own` the user's. */
function noticeEntry(mail: Mail, siblings: Mail[], own: Mail[], { history }: Setting): Entry | undefined {
  const { message, kind } = mail;
  const sender = senderKey(mail);
  const subject = subjectOf(mail);
  // A form passes on a person's words, and says where to answer.
  const visitor = keysOf(message.replyTo).find(
    (key) => key !== sender && !history.own.has(key) && !isMachine(key) && !sameOrganisation(key, sender),
  );
  const after = (later: Mail) => writtenAt(later) > writtenAt(mail);
  if (visitor && own.some((later) => after(later) && recipientKeys(later).includes(visitor))) return undefined;
  const addressed = isAddressed(mail, history);
  const { action, titled, excuses, routine, judged, ...notice } = mail.notice();
  const grave = /failed|signature|enquiry/.test(action ?? "");
  if (!grave && !visitor && excuses) return undefined;
  const few = siblings.length <= FEW_MESSAGES;
  const oneOff = few || !isRoutine(siblings.filter((each) => patternOf(subjectOf(each)) === patternOf(subject)));
  // One hint is enough from a program that writes only when something has happened.
  const enough = 1 + (routine ? 1 : 0) + (kind === "newsletter" ? 1 : 0);
  // Advertisements and receipts have tasks and dates too.
  const telling = enough === 1 || notice.warns;
  const hints = addressed && oneOff && telling && notice.hints.length >= enough ? notice.hints : [];
  // A newsletter's text may tell of anything.
  if (kind === "newsletter" && !titled && !/failed|signature/.test(action ?? "") && hints.length === 0)
    return undefined;
  const form =
    visitor &&
    kind === "notice" &&
    (isInHouse(sender, history) || (addressed && !message.bulk && !isOffice(visitor))) &&
    (!action || /enquiry/.test(action));
  const answersMe = history.sent.has(message.inReplyTo ?? "") && mail.gist().asks;
  const unread = !hasFlag(mail.flags, SEEN);
  const unjudged = addressed && few && !message.bulk && !routine && unread && !judged && message.text.trim() !== "";
  if (!action && !form && !answersMe && hints.length === 0 && !unjudged) return undefined;

  const settled =
    !form && siblings.some((later) => after(later) && isSettled(subjectOf(later)) && !/code/.test(subjectOf(later)));
  // Advertisements borrow the words of urgent notices.
  const advertises = kind === "newsletter" && !grave && !few && hints.length === 0;
  let tier: Tier = "sure";
  if (advertises || (!addressed && !grave && !form && !answersMe)) tier = "faint";
  else if (settled || !addressed || !(action || form || answersMe || hints.length > 1)) tier = "unsure";
  const words =
    (form && `an enquiry passed on from ${clip(visitor, 80)}`) ||
    action ||
    (answersMe && "replies to your message") ||
    hints.slice(0, 2).join(", ") ||
    "a rare notice whose words could not be judged";
  const asks = form || answersMe ? mail.gist().asks : notice.asks;
  return entryOf(
    mail,
    [
      [true, form || grave ? 9 : action || answersMe ? 6 : Math.min(2 * hints.length, 6), words],
      [kind === "newsletter", -4, "sent in bulk"],
      [settled, -6, "a later notice may have settled it"],
      [mail.cautions.length > 0, 0, "see its cautions"],
      [unread, 1],
    ],
    { tier, asks },
  );
}

/** Notices that call for an action. Of reminders for one thing, the latest stands. `all` is oldest first. */
export function noticesIn(all: Mail[], setting: Setting): Entry[] {
  const { history, since } = setting;
  const isNotice = (mail: Mail) => {
    if (mail.kind === "notice") return true;
    const sender = senderKey(mail);
    // Many programs write from an office's address, with no header that says so.
    const office =
      mail.kind === "person" && isOffice(sender) && !history.contacts.has(sender) && !mail.message.inReplyTo;
    if (office) return actionIn(subjectOf(mail));
    return mail.kind === "newsletter" && isAddressed(mail, history);
  };
  const bySender = groupBy(all, senderKey);
  const own = all.filter(({ mine }) => mine);
  const entries = all
    .filter((mail) => !mail.mine && mail.inInbox && mail.arrived >= since && isNotice(mail))
    .filter(({ flags, message }) => !hasFlag(flags, ANSWERED) && !history.answered.has(message.messageId ?? ""))
    .flatMap((mail) => noticeEntry(mail, bySender.get(senderKey(mail)) ?? [], own, setting) ?? []);
  const keyOf = ({ mail }: Entry) => {
    const subject = subjectOf(mail).replace(/^(\p{L}+ )?(reminder|erinnerung|rappel|recordatorio|re)\s*:\s*/u, "");
    const about = /enquiry/.test(actionIn(subject) ?? "") && mail.message.replyTo.length === 0 ? mail.emailId : subject;
    return JSON.stringify([senderKey(mail), about, keysOf(mail.message.replyTo), mail.cautions.length]);
  };
  return [...new Map(entries.map((entry) => [keyOf(entry), entry])).values()];
}
