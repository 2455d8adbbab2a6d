import type { Kind } from "../triage/kind.ts";

/** A parsed search. The index and every provider answer the same tree; `matches` defines what it means. */
export type Query =
  { kind: "and"; terms: Query[] } | { kind: "or"; terms: Query[] } | { kind: "not"; term: Query } | Term;

export type Term =
  /** Whole words, next to each other and in order. `text` covers the headers and file names as well as the body. */
  | {
      kind: "words";
      field: "text" | "body";
      value: string;
      /** Why ranking must take it as it stands: it was in quotes, or looks like an operator that we lack. */
      literal?: "quoted" | "operator";
    }
  /** A substring. `recipients` is To, Cc and Bcc. */
  | {
      kind: "contains";
      field: "from" | "to" | "cc" | "recipients" | "subject" | "list" | "filename";
      value: string;
      /** The value is a whole address, or `@` and a whole domain. */
      whole?: true;
    }
  /** A system flag or a tag. */
  | { kind: "flag"; flag: string }
  | { kind: "attachment" }
  | { kind: "bulk" }
  /** With the mailbox's history when parsed; by headers alone by the time the index or a provider sees it. */
  | { kind: "is"; value: Kind }
  /** It has a calendar file. */
  | { kind: "invite" }
  /** It reached the mailbox at this time or later. */
  | { kind: "arrived"; time: number }
  /** By `dateOf`: `after` includes its instant and `before` does not. */
  | { kind: "after" | "before"; time: number }
  | { kind: "larger" | "smaller"; bytes: number }
  /** As typed when parsed; an exact mailbox name by the time the index or a provider sees it. */
  | { kind: "mailbox"; name: string }
  /** The From address fits one of these patterns, where `*` and `?` are wildcards. */
  | { kind: "sender"; patterns: string[] }
  | { kind: "messageId"; id: string }
  /** In-Reply-To or References names this Message-ID. */
  | { kind: "references"; id: string };

export const EVERYTHING: Query = { kind: "and", terms: [] };
export const NOTHING: Query = { kind: "or", terms: [] };

const isEverything = (query: Query): boolean => query.kind === "and" && query.terms.length === 0;
export const isNothing = (query: Query): boolean => query.kind === "or" && query.terms.length === 0;

/** What must each hold for the query to hold. */
export const conjuncts = (query: Query): Query[] => (query.kind === "and" ? query.terms : [query]);

export function and(...queries: Query[]): Query {
  const terms = queries.flatMap(conjuncts);
  if (terms.some(isNothing)) return NOTHING;
  return terms.length === 1 && terms[0] ? terms[0] : { kind: "and", terms };
}

export function or(...queries: Query[]): Query {
  const terms = queries.flatMap((query) => (query.kind === "or" ? query.terms : [query]));
  if (terms.some(isEverything)) return EVERYTHING;
  return terms.length === 1 && terms[0] ? terms[0] : { kind: "or", terms };
}

export function not(term: Query): Query {
  if (isEverything(term)) return NOTHING;
  if (isNothing(term)) return EVERYTHING;
  return term.kind === "not" ? term.term : { kind: "not", term };
}

export function mapTerms(query: Query, replace: (term: Term) => Query): Query {
  if (query.kind === "and") return and(...query.terms.map((term) => mapTerms(term, replace)));
  if (query.kind === "or") return or(...query.terms.map((term) => mapTerms(term, replace)));
  if (query.kind === "not") return not(mapTerms(query.term, replace));
  return replace(query);
}

export function termsOf(query: Query): Term[] {
  if (query.kind === "and" || query.kind === "or") return query.terms.flatMap(termsOf);
  return query.kind === "not" ? termsOf(query.term) : [query];
}

export const needsText = (query: Query): boolean => termsOf(query).some((term) => term.kind === "words");
