import { fold } from "../../query/fold.ts";
import { phrases } from "./phrases.ts";

/** Finds any of these names as a word of folded text. */
export function namePattern(names: string[]): RegExp {
  const words = names.flatMap((name) => fold(name).match(/[\p{L}\p{M}]{2,}/gu) ?? []);
  // Names in these scripts run on into the next word, and the family name is the one that is used.
  const unspaced = words.filter((word) => /^[\p{sc=Han}\p{sc=Hangul}]/u.test(word)).map((word) => word.slice(0, 2));
  const spaced = words.filter((word) => !/^(dr|mr|mrs|ms|de|la|van|von|der|the|and|ltd)$/.test(word));
  return new RegExp([`(?<![\\p{L}.])(?:${spaced.join("|") || "$."})(?![\\p{L}'@])`, ...unspaced].join("|"), "u");
}

const OPENING = /^[-*• ]*(@[\p{L}.]+|[^,:、!–—]{2,40}?(?=\s*([,:、!–—]|\s-\s|$)))/u;
const JOINED = /\s(?:and|und|et|y|e|en)\s|\s*[&/+]\s*/;
const OBJECT = /\b(to|with|for|from|cc|copy|copying|tell|an|mit|fur|avec|pour|con|para) $/;

/** The last word of each name that a sentence may open with: "Hi Ann and Bo," gives ann and bo. */
function calledIn(folded: string): string[] {
  const people = OPENING.exec(folded)?.[1]?.trim().split(JOINED) ?? [];
  return people.map((each) => each.split(" ")).flatMap((words) => (words.length > 4 ? [] : words.slice(-1)));
}

/** A greeting of many at once. */
export const greetsMany = phrases(
  "^((hi|hello|hey|dear|morning|good morning) )?(all|everyone|everybody|team|folks|colleagues|friends|parents|families|residents|tenants|members|customers|clients|staff|neighbou?rs)(?= ?[,!:]|$)",
  "^((hallo|liebe) (zusammen|alle|kolleg\\w+|eltern|kund\\w+|mitglieder|mieter\\w*|team)|bonjour à tou(te)?s|ch[eè]re?s \\w+|hola a tod[oa]s|(estimad|querid|prezad|car)[oa]s \\w+|(ciao|buongiorno) a tutti|(gentili|cari) \\w+|olá a todos|pessoal|(beste|hoi|hallo) (allemaal|allen|ouders|leden)|hej (alla|alle|allihop)|hei (alle|kaikki)|коллеги|各位|皆様|大家好|여러분)",
);

/** `named` is the user, called or asked for by name. `others` is another recipient. Null is whoever reads it. */
export type Addressee = "named" | "others" | null;

/**
 * Whom each folded sentence speaks to, in any language: a name that opens a sentence holds until the next one does.
 * `others` are the words of the other recipients' names.
 */
export function addresseesOf(sentences: string[], name: RegExp, others: Set<string>): Addressee[] {
  let current: Addressee = null;
  const isOther = (word: string) => others.has(word.replace("@", "")) || others.has(word.replace(/[様さ先].*/, ""));
  return sentences.map((folded) => {
    const called = calledIn(folded);
    const opens = called.some((word) => name.test(word)) ? "named" : called.some(isOther) ? "others" : null;
    current = opens ?? current;
    if (opens) return opens;
    const at = folded.search(name);
    return at >= 0 && !OBJECT.test(folded.slice(0, at)) ? "named" : current;
  });
}
