import { ANSWERED, FLAGGED, hasFlag, SEEN } from "../../email.ts";
import { fold } from "../../query/fold.ts";
import type { History } from "../history.ts";
import { actionIn } from "../wording/actions.ts";
import { isQuestion } from "../wording/gist.ts";
import {
  type Entry,
  entryOf,
  isAddressed,
  isForward,
  isInHouse,
  keysOf,
  type Mail,
  recipientKeys,
  type Setting,
  senderKey,
  type Tier,
} from "./mail.ts";
import { approachIn, isMailing, isReply, LONG, posesAsReply } from "./unsolicited.ts";

const MANY_RECIPIENTS = 8;
const MANY_STARTED = 4;
/** The length of a remark, in characters. */
const BRIEF = 100;

/** A list at the user's own domain, such as a team's or a shared address. */
export const isOwnList = (list: string, { firms }: History): boolean => firms.some((firm) => list.endsWith(`.${firm}`));

/** Written by a person, as opposed to a program on a person's behalf. */
export function isSpoken({ kind, message }: Mail): boolean {
  if (kind === "invitation") return !["REQUEST", "REPLY", "CANCEL"].includes(message.invitation?.method ?? "REQUEST");
  return kind === "person" || kind === "list";
}

/** `repeats` says that its sender has started many conversations, as a feed without a feed's headers does. */
function weigh(mail: Mail, thread: Mail[], { history, since }: Setting, repeats: boolean): Entry | undefined {
  const { message, flags, kind } = mail;
  const flagged = hasFlag(flags, FLAGGED);
  if (!mail.inInbox || !(flagged || (mail.arrived >= since && isSpoken(mail)))) return undefined;
  const sender = senderKey(mail);
  const isMe = (address: string) => history.own.has(address);
  const trusted = mail.cautions.length === 0;
  const known = trusted && history.contacts.has(sender);
  const colleague = trusted && !known && isInHouse(sender, history);
  const answersMe = history.sent.has(message.inReplyTo ?? "");
  const toMe = keysOf(message.to).some(isMe);
  const copied = !toMe && keysOf(message.cc).some(isMe);
  const unaddressed = !answersMe && !known && !colleague && !isAddressed(mail, history);
  if (!flagged && unaddressed && kind !== "list" && message.inReplyTo !== null) return undefined;
  const ownList = isOwnList(fold(message.listId ?? ""), history);
  if (!flagged && !answersMe && (kind === "list" ? !ownList : copied) && !mail.namesUser()) return undefined;
  if (!flagged && trusted && !known && !colleague && isMailing(mail)) return undefined;

  const { asks, byName, callsUser, forOthers, closes, covered, length, offersChoice, wants, remarks, toMany, presses } =
    mail.gist();
  // Mail to an address that the config does not name, or by Bcc, is still for the user.
  const forMe =
    kind === "list"
      ? answersMe || byName || (ownList && (callsUser || (asks && !colleague && !known && message.inReplyTo === null)))
      : !copied || byName || callsUser || (answersMe && asks);
  if (!flagged && (!forMe || closes || (unaddressed && !asks && covered))) return undefined;

  const stranger = !known && !colleague && !answersMe;
  const people = byName || callsUser ? 1 : recipientKeys(mail).length;
  // Whoever writes to a group address other than the user's own writes to many.
  const toGroup = !toMe && !copied && (colleague || (known && !isAddressed(mail, history)));
  const crowd = !byName && !callsUser && !answersMe && (people >= MANY_RECIPIENTS || toGroup || (toMany && !stranger));
  const feigns = stranger && posesAsReply(mail);
  const approach = stranger && trusted && approachIn(thread, history);
  const feed = repeats && !known;
  // A stranger's mail by Bcc or to a list may be meant for anyone.
  const indirect =
    stranger && !byName && (kind === "list" || !recipientKeys(mail).some((key) => isInHouse(key, history)));
  const action = !asks && !feed && actionIn(fold(message.subject ?? ""));
  // What asks nothing is probably for information, if it goes to several, passes something on, or is a short answer
  // or an acquaintance's short note that has been read.
  const readNote = !stranger && hasFlag(flags, SEEN) && mail.gist().familiar && message.attachments.length === 0;
  const brief =
    length < BRIEF && !offersChoice && (answersMe || readNote || (known && isReply(mail)) || isForward(mail));
  const informs =
    (crowd && !wants) || forOthers || (!wants && ((remarks && !(copied && callsUser)) || people > 2 || brief));
  let tier: Tier = "unsure";
  if (flagged) tier = "sure";
  else if (
    approach ||
    ((indirect || (feed && stranger)) && message.text.length > LONG) ||
    (unaddressed && !byName && !ownList)
  )
    tier = "faint";
  // A circular's "please" is seldom a task for the user, unless it has a date.
  else if (crowd && !presses && !action && !(isQuestion(asks) && people < MANY_RECIPIENTS)) tier = "faint";
  else if (asks || action) tier = crowd || feigns || indirect ? "unsure" : "sure";
  else if (feed || informs) tier = "faint";
  return entryOf(
    mail,
    [
      [!trusted, 0, "see its cautions"],
      [flagged, 6, "flagged"],
      [trusted && answersMe, 1, "replies to your message"],
      [known, 3, "from someone you write to"],
      [colleague, 2, "from your organisation"],
      [toMe && people <= 2, 1, trusted && (known || colleague || answersMe) ? undefined : "addressed to you"],
      [byName || callsUser, 1, copied ? `${asks ? "asks" : "speaks to"} you by name in Cc` : undefined],
      [asks, 6, byName && copied ? undefined : isQuestion(asks) ? "asks a question" : "makes a request"],
      [action, 4, action || undefined],
      [wants && !action, 4, "seems to want something"],
      [approach === "pitch", -6, "reads like a sales pitch"],
      [approach === "cold", 0, "from an unknown firm"],
      // A request in a language without a word list must not rank below what is known to ask nothing.
      [!asks && !wants && !remarks && !covered, 2],
      [unaddressed || crowd || feigns || indirect, -4],
      [feed, -5, "one of many from this sender"],
      [mail.arrived < since, -4],
      [!hasFlag(flags, SEEN), 1],
    ],
    { tier },
  );
}

const isAnswered = ({ flags, message }: Mail, { answered }: History) =>
  hasFlag(flags, ANSWERED) || answered.has(message.messageId ?? "");

/** What others have written since may have dealt with it. */
function inLightOf(later: Mail[], entry: Entry, history: History): Entry | undefined {
  const { mail } = entry;
  if (hasFlag(mail.flags, FLAGGED)) return entry;
  const byAsker = (each: Mail) => senderKey(each) === senderKey(mail);
  if (later.some((each) => byAsker(each) && each.gist().withdraws)) return undefined;
  const other = later.findIndex((each) => !byAsker(each));
  if (other < 0 || (mail.gist().byName && recipientKeys(mail).length > 1)) return entry;
  const thanked = later.slice(other).some((each) => byAsker(each) && each.gist().closes);
  const taken = later.some((each) => !byAsker(each) && isInHouse(senderKey(each), history));
  const open = mail.kind !== "list" || history.sent.has(mail.message.inReplyTo ?? "") || mail.gist().byName;
  if (!thanked && !taken && open) return entry;
  const reason = `${entry.reason} ${taken ? "A colleague" : "Someone else"} has written since.`;
  return { ...entry, reason, tier: thanked || !mail.gist().byName ? "faint" : "unsure", weight: entry.weight - 8 };
}

/**
 * The message in a conversation that most needs the user's reply, and apart from it the last one with a caution.
 * `started` counts the conversations that each sender has started.
 */
export function needsReplyIn(thread: Mail[], setting: Setting, started: Map<string, number>): Entry[] {
  const { history } = setting;
  // Forwarding a message to someone else does not answer its sender, and answering a forger does not either.
  const answers = (later: Mail, mail: Mail) =>
    later.mine
      ? mail.kind === "list" || recipientKeys(later).includes(senderKey(mail)) || !(isForward(later) || toForger(later))
      : later.cautions.length === 0 && hasFlag(later.flags, ANSWERED);
  const forgers = thread.filter(({ forged }) => forged).map(senderKey);
  const toForger = (own: Mail) => recipientKeys(own).some((key) => forgers.includes(key));
  const open = thread.filter(
    (mail, i) =>
      !mail.mine &&
      !hasFlag(mail.flags, ANSWERED) &&
      !thread.slice(i + 1).some((later) => answers(later, mail)) &&
      !(mail.arrived < setting.since && isAnswered(mail, history)),
  );
  const entries = open.flatMap(
    (mail) => weigh(mail, thread, setting, (started.get(senderKey(mail)) ?? 0) >= MANY_STARTED) ?? [],
  );
  const sound = entries.filter(({ mail }) => mail.cautions.length === 0);
  // A later remark does not bury a question.
  const chosen =
    sound.findLast(({ asks, mail }) => asks || hasFlag(mail.flags, FLAGGED)) ??
    sound.findLast(({ tier }) => tier !== "faint") ??
    sound.at(-1);
  const later = open.slice(chosen ? open.indexOf(chosen.mail) + 1 : open.length);
  const spoken = later.filter((mail) => isSpoken(mail) && mail.cautions.length === 0);
  const doubtful = entries.findLast(({ mail }) => mail.cautions.length > 0);
  return [chosen && inLightOf(spoken, chosen, history), doubtful].filter((entry) => entry !== undefined);
}
