import { DAY_MS } from "../../../limits.ts";
import { clip } from "../../characters.ts";
import { filesOf } from "../../message.ts";
import { fold } from "../../query/fold.ts";
import { isMachine } from "../kind.ts";
import { isQuestion } from "../wording/gist.ts";
import { isPutOff, mayPromise } from "../wording/promises.ts";
import { ownSentences, shortened } from "../wording/sentences.ts";
import { namesTime } from "../wording/times.ts";
import {
  type Entry,
  entryOf,
  isForward,
  isInHouse,
  isLeaving,
  keysOf,
  type Mail,
  recipientKeys,
  type Setting,
  senderKey,
  writtenAt,
} from "./mail.ts";
import { isSpoken } from "./needs-reply.ts";

const AWAITING_AFTER_MS = 2 * DAY_MS;
/** The length of a remark, in characters. */
const REMARK = 40;
const RECEIPT_WITHIN_MS = 300_000;

const daysSince = (mail: Mail, now: number) => Math.floor((now - mail.arrived) / DAY_MS);

const topicOf = ({ message }: Mail): string[] => fold(message.subject ?? "").match(/\p{L}{6,}/gu) ?? [];

/** The sentence of an out-of-office answer that says until when. */
function absenceIn({ message }: Mail): string {
  const sentences = ownSentences(message.text).map(({ text }) => text);
  const said = sentences.find((text) => /\d/.test(text)) ?? sentences.find((text) => text.length > 25);
  return said ? ` (${JSON.stringify(shortened(said))})` : "";
}

/** The user's message that has had no answer. `bounced` has the addresses that each message did not reach. */
export function awaitingIn(
  thread: Mail[],
  all: Mail[],
  bounced: Map<Mail, string[]>,
  { history, now, since }: Setting,
): Entry[] {
  // An out-of-office notice, a help desk's receipt or a bounce answers nothing, and neither does mail that may be from someone else.
  const answers = (mail: Mail, i: number) =>
    !mail.mine &&
    mail.cautions.length === 0 &&
    !["auto-reply", "bounce"].includes(mail.kind) &&
    !(mail.kind === "notice" && writtenAt(mail) - writtenAt(thread[i - 1] ?? mail) < RECEIPT_WITHIN_MS);
  const unanswered = thread.slice(thread.findLastIndex(answers) + 1).filter(({ mine }) => mine);
  const last = unanswered.at(-1);
  if (!last || last.inTrash || last.arrived < since || now - last.arrived < AWAITING_AFTER_MS || !isSpoken(last))
    return [];
  if (isLeaving(last)) return [];
  const failed = bounced.get(last) ?? [];
  const others = keysOf(last.message.to).filter(
    (address) => !history.own.has(address) && !failed.includes(address) && !isMachine(address),
  );
  const { closes, covered, length, wants, remarks } = last.gist();
  const promise = unanswered.some((mail) => mail.gist().promise);
  const asks = unanswered.findLast((mail) => mail.gist().asks)?.gist().asks ?? null;
  const started = unanswered[0]?.message.inReplyTo === null && thread[0] === unanswered[0] && !isForward(last);
  if (others.length === 0 || closes || (!asks && (promise || (covered && !started && !wants)))) return [];

  // A letter to an outsider usually expects something, in whatever words.
  const outside = !others.every((each) => isInHouse(each, history));
  const expects = wants || (started && !remarks && length > REMARK && (outside || !covered));
  const after = (mail: Mail) => writtenAt(mail) >= writtenAt(unanswered[0] ?? last);
  const away = all.findLast(
    (mail) => mail.kind === "auto-reply" && after(mail) && (thread.includes(mail) || others.includes(senderKey(mail))),
  );
  const topic = new Set(topicOf(last));
  const elsewhere = all.findLast(
    (mail) =>
      mail.kind === "person" &&
      others.includes(senderKey(mail)) &&
      after(mail) &&
      mail.cautions.length === 0 &&
      topicOf(mail).some((word) => topic.has(word)),
  );
  const doubtful = thread.findLast((mail) => mail.cautions.length > 0 && after(mail));
  return [
    entryOf(
      last,
      [
        [true, 0, `no answer for ${daysSince(last, now)} days`],
        [asks, 4, isQuestion(asks) ? "you asked a question" : "you made a request"],
        [wants, 2],
        [!asks && !covered, 1],
        [started, 1, asks ? undefined : "you started the conversation"],
        [failed.length > 0, 0, `it bounced for ${clip(failed.join(", "), 100)}`],
        [elsewhere, -4, `${elsewhere?.emailId} may answer it in a new thread`],
        [doubtful, 0, `the reply ${doubtful?.emailId} has cautions`],
        [away, 0, away && `an out-of-office answer came${absenceIn(away)}`],
      ],
      { asks, tier: elsewhere ? "faint" : asks ? "sure" : expects ? "unsure" : "faint" },
    ),
  ];
}

const hasFile = ({ message }: Mail) => filesOf(message).some(({ inline }) => !inline);

/** In any words, an answer to a request that encloses nothing and names a later time may put the thing off until then. */
function postponementIn(answer: Mail, request: Mail | undefined): string | undefined {
  if (!request || request.mine || !isSpoken(answer) || hasFile(answer) || answer.gist().asks || answer.gist().closes)
    return undefined;
  const { asks, wants, covered } = request.gist();
  if (!asks && !wants && covered) return undefined;
  // A question about a time is answered with a time.
  if (namesTime(fold(asks ?? ""))) return undefined;
  const said = ownSentences(answer.message.text).find(({ folded }) => mayPromise(folded));
  return said && shortened(said.text);
}

/** What the user said they would send, unless they have since written again or sent that person a file. */
export function promisedIn(thread: Mail[], all: Mail[], { now, since }: Setting): Entry[] {
  const own = thread.filter(({ mine }) => mine);
  const recent = own.filter(({ arrived, inTrash }) => arrived >= since && !inTrash);
  const plain = recent.findLast((each) => each.gist().promise);
  const mail = plain ?? recent.find((each) => each === thread.at(-1));
  const promise = plain?.gist().promise ?? (mail && postponementIn(mail, thread.at(-2)));
  if (!mail || !promise) return [];
  const recipients = keysOf(mail.message.to);
  const follows = (later: Mail) =>
    later.mine && writtenAt(later) > writtenAt(mail) && recipientKeys(later).some((key) => recipients.includes(key));
  const delivers = (later: Mail) =>
    hasFile(later) ||
    (own.includes(later) &&
      !later.gist().closes &&
      !later.gist().asks &&
      !ownSentences(later.message.text).some(({ folded }) => isPutOff(folded)));
  if (all.some((later) => follows(later) && delivers(later))) return [];
  const days = daysSince(mail, now);
  const when = days === 0 ? "within the last day" : days === 1 ? "a day ago" : `${days} days ago`;
  const words = `${plain ? "promised" : "perhaps promised"} ${when}, and nothing sent since`;
  return [entryOf(mail, [[true, plain ? days : 4, words]], { promise, tier: plain ? "sure" : "unsure" })];
}
