import { DRAFT, FLAGGED, isTag, SEEN } from "../../mail/email.ts";
import { conjuncts, type Query } from "../../mail/query/query.ts";
import { PROPERTY } from "./items.ts";

const EARLIEST = Date.parse("1601-01-02T00:00:00Z");
const LATEST = Date.parse("9999-12-30T00:00:00Z");

export const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** Graph shows whole seconds, so a bound is the first whole second at or after the time. */
export function instant(time: number): string {
  return new Date(Math.ceil(Math.min(Math.max(time, EARLIEST), LATEST) / 1000) * 1000).toISOString();
}

/** What `$orderby` names must also lead the filter. This clause does that, and lets everything through. */
export const ANY_DATE = `sentDateTime ge ${instant(EARLIEST)}`;

function clauseOf(term: Query): string | null {
  const negated = term.kind === "not";
  const inner = term.kind === "not" ? term.term : term;
  if (inner.kind === "after" || inner.kind === "before") {
    return `sentDateTime ${(inner.kind === "after") !== negated ? "ge" : "lt"} ${instant(inner.time)}`;
  }
  if (inner.kind === "arrived") return `receivedDateTime ${negated ? "lt" : "ge"} ${instant(inner.time)}`;
  if (inner.kind === "messageId") return negated ? null : `internetMessageId eq ${quoted(inner.id)}`;
  if (inner.kind !== "flag") return null;
  if (inner.flag === SEEN) return `isRead eq ${!negated}`;
  if (inner.flag === DRAFT) return `isDraft eq ${!negated}`;
  if (negated) return null;
  if (inner.flag === FLAGGED) return "flag/flagStatus eq 'flagged'";
  return isTag(inner.flag) ? `categories/any(c:c eq ${quoted(inner.flag)})` : null;
}

/** A condition that every match meets, for the terms by which a conversation is looked up. */
function threadClauseOf(term: Query): string | null {
  const holds = (id: string, value: string) =>
    `singleValueExtendedProperties/Any(ep:ep/id eq '${id}' and contains(ep/value,${quoted(value)}))`;
  if (term.kind === "messageId") return clauseOf(term);
  if (term.kind === "references")
    return `${holds(PROPERTY.references, term.id)} or ${holds(PROPERTY.inReplyTo, term.id)}`;
  if (term.kind !== "or" || term.terms.length > 8) return null;
  const clauses = term.terms.map(threadClauseOf);
  return clauses.includes(null) ? null : clauses.join(" or ");
}

/** `$filter` for the part of a query that it can say. `complete` means that it says all. */
export function filterOf(query: Query): { filter: string; complete: boolean } {
  const terms = conjuncts(query);
  const exact = terms.map(clauseOf);
  const clauses = terms.flatMap((term, index) => {
    const loose = threadClauseOf(term);
    return exact[index] ?? (loose ? `(${loose})` : []);
  });
  const dates = clauses.filter((clause) => clause.startsWith("sentDateTime"));
  const others = clauses.filter((clause) => !dates.includes(clause));
  return { filter: [ANY_DATE, ...dates, ...others].join(" and "), complete: !exact.includes(null) };
}

const KQL_FIELDS = {
  text: ["body", "subject", "participants", "attachment"],
  body: ["body"],
  subject: ["subject"],
  from: ["participants"],
  to: ["participants"],
  cc: ["participants"],
  recipients: ["participants"],
  filename: ["attachment"],
  list: [],
};

/**
 * KQL that finds every match, and maybe more; null where it cannot narrow. KQL matches from the start of a word, so
 * substring terms get into it only with `asWords`, which may lose some. No quote, bracket or colon ever does.
 */
export function kqlOf(query: Query, asWords = false): string | null {
  if (query.kind === "and" || query.kind === "or") {
    const all = query.terms.map((term) => kqlOf(term, asWords));
    const clauses = all.filter((each) => each !== null);
    if (clauses.length === 0 || (query.kind === "or" && all.includes(null))) return null;
    return `(${clauses.join(query.kind === "and" ? " AND " : " OR ")})`;
  }
  if (query.kind !== "words" && !(query.kind === "contains" && asWords)) return null;
  // Lower case keeps AND, OR and NEAR from being operators. The caller checks the order of a phrase.
  const words = query.value.toLowerCase().match(/[\p{L}\p{N}\p{M}]+(?:[.@'_-][\p{L}\p{N}\p{M}]+)*/gu) ?? [];
  const fields = KQL_FIELDS[query.field];
  if (words.length === 0 || fields.length === 0) return null;
  const each = words.slice(0, 6).map((word) => `(${fields.map((field) => `${field}:${word}`).join(" OR ")})`);
  return `(${each.join(" AND ")})`;
}

/** The same KQL with no field named. */
export const withBareWords = (kql: string): string => kql.replace(/\(\w+:([^\s()]+)[^()]*\)/g, "$1");
