import { ownAddresses } from "../../accounts/naming.ts";
import { Failure, isFailure, toFailure } from "../../failure.ts";
import type { Mailbox } from "../../mail/mailbox.ts";
import {
  conjuncts,
  EVERYTHING,
  mapTerms,
  NOTHING,
  or,
  type Query,
  type Term,
  termsOf,
} from "../../mail/query/query.ts";
import type { Account } from "../account.ts";
import { withHistory } from "../history/kinds.ts";
import { everydayIn, findMailbox, mailboxesOf, mailboxNamed, noSuchMailbox, storesIn } from "../mailboxes.ts";
import { acrossAccounts } from "../offline/waiting.ts";
import { keywordOf } from "../tags.ts";
import type { Search } from "./find.ts";

const ANYWHERE = /^(anywhere|all)$/i;

const mailboxNamesIn = (query: Query) => termsOf(query).flatMap((term) => (term.kind === "mailbox" ? [term.name] : []));

/** The `in:` terms that select mail, as opposed to those that exclude it. */
function selecting(query: Query): string[] {
  if (query.kind === "and" || query.kind === "or") return query.terms.flatMap(selecting);
  return query.kind === "mailbox" ? [query.name] : [];
}

/** `from:me`, `to:me` and `cc:me` mean any of the account's own addresses. */
function withOwner(account: Account, term: Extract<Term, { kind: "contains" }>): Query {
  if (term.whole || !/^me$/i.test(term.value) || !["from", "to", "cc"].includes(term.field)) return term;
  const own = ownAddresses(account);
  if (own.length > 0) return or(...own.map((value): Query => ({ ...term, value, whole: true })));
  const cause = `Account ${account.name} has no address for ${term.field}:me to mean`;
  throw new Failure("config_error", cause, "Set `address` in the config, or name the address");
}

/**
 * Turns a query as typed into one account's search, with its own names for mailboxes and tags. It looks in `mailbox`,
 * else where the query's `in:` says, else in `usual`, else everywhere but Trash and Junk.
 */
export async function planSearch(account: Account, typed: Query, mailbox?: string, usual?: string): Promise<Search> {
  const found = new Map<string, Mailbox | undefined>();
  for (const name of new Set(mailboxNamesIn(typed))) found.set(name, await findMailbox(account, name));
  const query = mapTerms(withHistory(account, typed), (term) => {
    if (term.kind === "flag") return { ...term, flag: keywordOf(account, term.flag) };
    if (term.kind === "contains") return withOwner(account, term);
    if (term.kind !== "mailbox") return term;
    const name = found.get(term.name)?.name;
    if (name) return { ...term, name };
    return ANYWHERE.test(term.name) ? EVERYTHING : NOTHING;
  });

  const selected = selecting(typed);
  if (selected.length > 0 && selected.every((name) => !found.get(name) && !ANYWHERE.test(name))) {
    throw noSuchMailbox(account, selected[0] ?? "", await mailboxesOf(account));
  }
  const required = conjuncts(query).find((term) => term.kind === "mailbox")?.name;
  const one = mailbox ?? required ?? (selected.length === 0 ? usual : undefined);
  const only = one === undefined ? undefined : await mailboxNamed(account, one);
  const mirror = [...found.values()].find((each) => each?.kind === "mirror" && each.name !== only?.name);
  if (mirror) {
    const cause = `${mirror.name} repeats mail of other mailboxes without saying which, so in: cannot be combined with it`;
    throw new Failure("invalid_argument", cause, "Search it on its own");
  }
  if (only) return { account, query, mailboxes: [only], named: true };
  const all = await mailboxesOf(account);
  return { account, query, mailboxes: selected.length > 0 ? storesIn(all) : everydayIn(all), named: false };
}

/** Plans for several accounts. One that cannot be reached becomes a gap, and one that lacks the mailbox is left out. */
export async function planSearches(accounts: Account[], typed: Query, mailbox?: string) {
  const gaps: string[] = [];
  const failures: Failure[] = [];
  const plans = await acrossAccounts(accounts, (account) => planSearch(account, typed, mailbox));
  for (const [i, plan] of plans.entries()) {
    if (plan.status === "fulfilled") continue;
    const failure = toFailure(plan.reason);
    failures.push(failure);
    if (failure.code !== "mailbox_not_found")
      gaps.push(`Account ${accounts[i]?.name} was not searched: ${failure.message}`);
  }
  const searches = plans.flatMap((plan) => (plan.status === "fulfilled" ? [plan.value] : []));
  if (searches.length === 0) throw failures.find((each) => !isFailure(each, "mailbox_not_found")) ?? failures[0];
  return { searches, gaps };
}
