import { groupBy } from "../../../batches.ts";
import { ANSWERED, hasFlag, SEEN } from "../../email.ts";
import { filesOf } from "../../message.ts";
import { fold } from "../../query/fold.ts";
import { isSettled } from "../wording/actions.ts";
import { isRoutine, patternOf } from "./glance.ts";
import { type Entry, entryOf, isAddressed, isLeaving, keysOf, type Mail, type Setting, senderKey } from "./mail.ts";
import { isSpoken } from "./needs-reply.ts";

/** The length of a bare yes or thanks, in characters. */
const BARE = 25;
const LINE = { tier: "faint", line: true } as const;

/** The user's last word may hold a promise or a wish, in words that no list has. */
function ownLine(mail: Mail, thread: Mail[]): Entry | undefined {
  if (mail.inTrash || !isSpoken(mail) || isLeaving(mail)) return undefined;
  const { closes, length } = mail.gist();
  const asked = thread.findLast(({ mine }) => !mine)?.gist();
  const answersRequest = asked && (asked.asks || !asked.covered);
  if (closes && !(answersRequest && length > BARE)) return undefined;
  const encloses = filesOf(mail.message).some(({ inline }) => !inline);
  return entryOf(
    mail,
    [
      [true, 4],
      [answersRequest, 6],
      [encloses, -5],
      [length <= BARE, -3],
    ],
    LINE,
  );
}

function receivedLine(mail: Mail, { history }: Setting): Entry | undefined {
  const { message, flags, kind } = mail;
  if (!mail.inInbox || hasFlag(flags, ANSWERED) || !isAddressed(mail, history)) return undefined;
  if (kind !== "person" && kind !== "notice" && kind !== "newsletter") return undefined;
  return entryOf(
    mail,
    [
      [true, kind === "notice" ? 8 : kind === "person" ? 6 : 5],
      [kind === "person" && mail.gist().asks && mail.gist().pitchParts < 2, 4],
      [!hasFlag(flags, SEEN), 1],
      [!keysOf(message.to).some((key) => history.own.has(key)), -3],
      [kind === "person" ? mail.gist().closes || mail.gist().forOthers : isSettled(fold(message.subject ?? "")), -6],
    ],
    // A program's questions are seldom its point.
    kind === "person" ? LINE : { ...LINE, asks: null },
  );
}

/**
 * What shows no need, but cannot be shown to be noise: the last word of each conversation that is the user's or is
 * written to the user. No wording keeps received mail out; it only ranks.
 */
export function otherIn(threads: Mail[][], listed: Set<Mail>, setting: Setting): Entry[] {
  const keyOf = (mail: Mail) => `${senderKey(mail)} ${patternOf(fold(mail.message.subject ?? ""))}`;
  const lasts = threads.flatMap((thread) => {
    const last = thread.findLast(({ kind }) => kind !== "auto-reply");
    return last && last.arrived >= setting.since ? { last, thread } : [];
  });
  const newsletters = lasts.flatMap(({ last }) => (last.kind === "newsletter" ? last : []));
  // Each issue of a periodical has a subject of its own.
  const issues = new Set(
    [...groupBy(newsletters, senderKey).values()].filter((mails) => isRoutine([...new Set(mails.map(keyOf))])).flat(),
  );
  const groupOf = (mail: Mail) => (mail.mine ? mail.emailId : issues.has(mail) ? senderKey(mail) : keyOf(mail));
  return [...groupBy(lasts, ({ last }) => groupOf(last)).values()].flatMap((alike) => {
    const { last, thread } = alike.reduce((a, b) => (b.last.arrived > a.last.arrived ? b : a));
    if (thread.some((mail) => listed.has(mail))) return [];
    const line = last.mine ? ownLine(last, thread) : receivedLine(last, setting);
    // The newest of a routine stands for it, last: a reminder repeats too.
    return line ? { ...line, weight: line.weight - (isRoutine(alike) ? 7 : 0) } : [];
  });
}
