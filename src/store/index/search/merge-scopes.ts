import { and, conjuncts, or, type Query } from "../../../mail/query/query.ts";
import type { Scope } from "../mail-index.ts";

/** Several scopes of one account as one, with the terms that they share on top, where they can lead the search. */
export function mergeScopes(scopes: Scope[]): { mailboxes: string[]; terms: Query[] } {
  const spelt = scopes.map(({ query }) => new Set(conjuncts(query).map((term) => JSON.stringify(term))));
  const shared = (term: Query) => spelt.every((terms) => terms.has(JSON.stringify(term)));
  const mailboxes = scopes.flatMap((scope) => scope.mailboxes);
  const terms = scopes.slice(0, 1).flatMap(({ query }) => conjuncts(query).filter(shared));
  if (scopes.every(({ query }) => conjuncts(query).every(shared))) return { mailboxes, terms };
  const each = scopes.map(({ mailboxes, query }) =>
    and(
      or(...mailboxes.map((name): Query => ({ kind: "mailbox", name }))),
      ...conjuncts(query).filter((term) => !shared(term)),
    ),
  );
  return { mailboxes, terms: [...terms, or(...each)] };
}
