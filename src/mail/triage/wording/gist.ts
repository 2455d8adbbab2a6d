import type { MessageContent } from "../../message.ts";
import { fold } from "../../query/fold.ts";
import { addresseesOf, greetsMany } from "./addressee.ts";
import { isBait, isPhishing, showsNeed } from "./needs.ts";
import { isCourtesy, isCovered, isFamiliar, isRequest, isThanks, isWithdrawal, needsNoAnswer } from "./phrases.ts";
import { isEnquiry, pitchPartsIn } from "./pitch.ts";
import { isPromise } from "./promises.ts";
import { isRemark, isSmallTalk } from "./remarks.ts";
import { ownSentences, type Sentence, shortened } from "./sentences.ts";
import { setsDeadline } from "./times.ts";

const QUESTION = /[?？؟՞፧](["'”»)!\s\p{Extended_Pictographic}:;-]|\ufe0f){0,20}$|[\u0370-\u03ff];$/u;

export const isQuestion = (asks: string | null): boolean => /[?？؟]/.test(asks ?? "");

/** What a message's own words want. */
export interface Gist {
  /** The sentence that asks, unless it is put to another recipient. */
  asks: string | null;
  /** That sentence is put to the user by name. */
  byName: boolean;
  /** Something more than thanks is said to the user by name. */
  callsUser: boolean;
  /** It speaks to other recipients by name, and wants nothing of the user. */
  forOthers: boolean;
  /** It greets many at once. */
  toMany: boolean;
  /** It sets a deadline. */
  presses: boolean;
  /** It names alternatives, which usually wait for a pick. */
  offersChoice: boolean;
  /** It asks nothing, but its author lacks, wants or waits for something, or names a deadline. */
  wants: boolean;
  /** It neither asks nor wants, and thanks, praises, hands something over or tells how things stand. */
  remarks: boolean;
  /** How many parts of a sales pitch it has. */
  pitchParts: number;
  /** It speaks of prices, an order, a recommendation or a need of its author's. */
  enquires: boolean;
  /** It speaks of money, passwords or secrecy. */
  baits: boolean;
  /** It asks for a password or an account's details. */
  phishes: boolean;
  promise: string | null;
  /** It only thanks, agrees or says that no answer is needed. */
  closes: boolean;
  /** It takes back what its author asked before. */
  withdraws: boolean;
  /** It is in a language whose requests would have been recognised. */
  covered: boolean;
  /** At least the commonest of them would have been. */
  familiar: boolean;
  /** How much the author wrote, short of a greeting and a signature. */
  length: number;
}

function strengthOf({ text, folded }: Sentence): number {
  const strength = (QUESTION.test(text) ? 2 : 0) + (isRequest(folded) ? 2 : 0);
  return strength === 0 || isCourtesy(folded) ? 0 : strength - (text.length < 15 ? 1 : 0);
}

/** `name` finds the user's name. It is absent for the user's own mail, all of whose requests count. */
export function gistOf(message: MessageContent, name?: RegExp): Gist {
  const { text, subject, inReplyTo, attachments, to, cc } = message;
  const sentences = ownSentences(text, message.from?.name);
  const folded = sentences.map((each) => each.folded);
  const recipients = [...to, ...cc];
  const others = recipients
    .slice(0, 20)
    .flatMap((each) => fold(each.name || each.address.replace(/@.*/, "")).split(/\P{L}+/u));
  const addressees = name ? addresseesOf(folded, name, new Set(recipients.length > 1 ? others : [])) : [];
  const chats = sentences.map(
    (each) => QUESTION.test(each.text) && inReplyTo === null && isSmallTalk(fold(subject ?? ""), each.folded),
  );
  const requests = sentences.flatMap((sentence, i) => {
    const strength = addressees[i] === "others" || chats[i] ? 0 : strengthOf(sentence);
    const byName = addressees[i] === "named";
    return strength > 0 ? [{ text: sentence.text, byName, rank: strength + (byName ? 3 : 0) }] : [];
  });
  const [best] = requests.sort((a, b) => b.rank - a.rank);
  const callsUser = folded.some((each, i) => addressees[i] === "named" && each.length > 20 && !isThanks(each));
  const forOthers = !best && !callsUser && addressees.includes("others");
  // A reply's subject is a quote too.
  const isTitle = subject && inReplyTo === null && !forOthers && !/^\p{L}{2,4}:/u.test(subject);
  const asks = best?.text ?? (isTitle ? ownSentences(subject) : []).find((each) => strengthOf(each) > 0)?.text;
  const all = folded.join(" ");
  const covered = isCovered(all);
  const promise = name
    ? undefined
    : sentences.find((each) => !QUESTION.test(each.text) && isPromise(each.folded, inReplyTo !== null));
  // Short lines after the first are a sign-off and a signature.
  const said = sentences
    .filter((each, i) => i === 0 || /[.!。]$/.test(each.text) || each.text.length > 45)
    .map((each) => each.folded)
    .filter((each) => !isCourtesy(each))
    .join(" ");
  const thanks =
    inReplyTo !== null &&
    attachments.every(({ inline }) => inline) &&
    said.length <= (covered ? 80 : 45) &&
    isThanks(said) &&
    !/\b(but|however|aber|mais|pero)\b/.test(said);
  const withdraws = !asks && isWithdrawal(all);
  const title = isTitle ? fold(subject) : "";
  const toUser = folded.filter((each, i) => addressees[i] !== "others" && !isCourtesy(each) && !needsNoAnswer(each));
  const wants = !asks && [title, ...toUser].some(showsNeed);
  const whole = `${fold(subject ?? "")} ${all}`;
  return {
    asks: asks ? shortened(asks) : null,
    byName: best?.byName ?? false,
    callsUser,
    forOthers,
    toMany: greetsMany(folded[0] ?? ""),
    presses: toUser.some((each) => setsDeadline(each) && strengthOf({ text: each, folded: each }) > 0),
    offersChoice: / (or|oder|ou|oppure) /.test(said),
    wants,
    remarks: !asks && !wants && (chats.includes(true) || isRemark(title, folded, covered)),
    pitchParts: pitchPartsIn(whole, fold(asks ?? ""), inReplyTo === null ? fold(text.slice(-300)) : ""),
    enquires: isEnquiry(whole) || toUser.some((each) => !isQuestion(each) && showsNeed(each)),
    phishes: isPhishing(all),
    baits: isBait(whole),
    promise: promise ? shortened(promise.text) : null,
    closes: !asks && ((thanks && !wants) || withdraws || needsNoAnswer(all)),
    withdraws,
    covered,
    familiar: isFamiliar(all),
    length: said.length,
  };
}
