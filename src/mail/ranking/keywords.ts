import { and, conjuncts, type Query, type Term } from "../query/query.ts";
import { wordsOf } from "../query/words.ts";
import { type Language, languageOf, stopWords } from "./languages.ts";

/** A word that a ranked search looks for. */
export interface Keyword {
  /** Folded. Several words where they only mean something together: an address, two Chinese characters. */
  word: string;
  weight: number;
  /** It and a neighbour as one word, as mail may write them. */
  joined: string[];
}

/** A query as a ranked search reads it. */
export interface LooseQuery {
  /** Operators, phrases and exclusions, which every result must meet. */
  strict: Query;
  keywords: Keyword[];
  language: Language | null;
}

/** In a question these name the errand more often than the subject. */
const ERRAND = /^(e?mails?|messages?|find|show|search|said|says?|wrote|sent|know|like)$/;
const ERRAND_WEIGHT = 0.3;
const MOST_KEYWORDS = 24;

type Words = Extract<Term, { kind: "words" }>;
const isBare = (query: Query): query is Words => query.kind === "words" && query.field === "text" && !query.literal;
const isIdeograph = (word = "") => /^[^\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]$/u.test(word);

function piecesOf(typed: string): string[] {
  const words = wordsOf(typed);
  if (/\S@\S/.test(typed)) return [words.join(" ")];
  // Scripts without spaces are indexed by the character, and pairs of them stand in for words.
  return words.flatMap((word, i) => {
    if (!isIdeograph(word)) return word;
    if (isIdeograph(words[i + 1])) return `${word} ${words[i + 1]}`;
    return isIdeograph(words[i - 1]) ? [] : word;
  });
}

function joinedIn(words: string[], word: string, telling: string[]): string[] {
  const pairs = words.slice(1).map((second, i) => [words[i] ?? "", second]);
  return pairs
    .filter((pair) => pair.includes(word) && pair.every((each) => telling.includes(each)))
    .map((pair) => pair.join(""));
}

export function loosen(query: Query): LooseQuery {
  const bare: Words[] = [];
  const strict: Query[] = [];
  for (const term of conjuncts(query)) {
    const choices = term.kind === "or" ? term.terms : [term];
    if (choices.length > 0 && choices.every((each) => isBare(each) && wordsOf(each.value).length > 0)) {
      bare.push(...(choices as Words[]));
    } else strict.push(term);
  }
  const words = bare.flatMap(({ value }) => piecesOf(value));
  const language = languageOf(words);
  // "US" is not "us", unless everything is in capitals, and "Will" within a sentence is not "will".
  const typed = bare.map(({ value }) => value).join(" ");
  const capitals = new Set(
    /\p{Ll}/u.test(typed)
      ? wordsOf(typed.match(/\b[A-Z]{2,}\b|(?<=[\w,] )[A-Z][a-z]+\b(?!['’]t)/g)?.join(" ") ?? "")
      : [],
  );
  const telling = words.filter((word) => capitals.has(word) || !stopWords(language ?? "english").has(word));
  const isSentence = telling.length < words.length;
  const keywords = [...new Set(telling.length > 0 ? telling : words)].slice(0, MOST_KEYWORDS).map((word) => ({
    word,
    weight: isSentence && ERRAND.test(word) ? ERRAND_WEIGHT : 1,
    joined: joinedIn(words, word, telling),
  }));
  return { strict: and(...strict), keywords, language };
}

/** The words and phrases that a query asks for, as opposed to those that it excludes. */
export function phrasesIn(query: Query): string[] {
  if (query.kind === "and" || query.kind === "or") return [...new Set(query.terms.flatMap(phrasesIn))];
  const phrase = query.kind === "words" ? wordsOf(query.value).join(" ") : "";
  return phrase ? [phrase] : [];
}

/** Whether a phrase is one or two stop words, which nearly every text has. */
export function isCommonplace(phrase: string): boolean {
  const words = phrase.split(" ");
  return words.length <= 2 && words.every((word) => stopWords("english").has(word));
}
