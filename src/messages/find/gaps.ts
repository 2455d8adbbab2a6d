import type { Failure } from "../../failure.ts";
import { dateOf, type IdentifiedMessage } from "../../mail/email.ts";
import type { Mailbox } from "../../mail/mailbox.ts";
import { accentableWords, otherSpelling } from "../../mail/query/accents.ts";
import { conjuncts, EVERYTHING, type Query } from "../../mail/query/query.ts";
import type { Account } from "../account.ts";

export const notSearched = (account: Account, mailbox: Mailbox, { reason }: Failure): string =>
  `${mailbox.name} in account ${account.name} was not searched: ${reason}.`;

/** A capped mailbox is a few short in the index between a removal and the next sync. */
const NEARLY = 0.99;

/** Sentences on the older mail that a provider's cap keeps out of the index, unless the query rules it out anyway. */
export function cappedGaps(account: Account, mailboxes: Mailbox[], query: Query = EVERYTHING): string[] {
  const { visibleLimit: limit } = account.reader.capabilities;
  if (!limit) return [];
  const terms = conjuncts(query);
  return mailboxes.flatMap(({ name }) => {
    const scope = { account: account.key, mailboxes: [name], query: EVERYTHING };
    const { emails, total } = account.mailIndex.search([scope], { order: "oldest", offset: 0, limit: 1 });
    const [oldest] = emails;
    if (!oldest || total < limit * NEARLY) return [];
    if (terms.some((term) => (term.kind === "after" || term.kind === "arrived") && term.time > dateOf(oldest)))
      return [];
    const newest = `the newest ${limit.toLocaleString("en")} messages`;
    return [`The provider shows only ${newest} of ${name} in account ${account.name}, so older ones are not indexed.`];
  });
}

/** Sentences on what these mailboxes hold and the index does not, though it covers them. */
export function indexGaps(account: Account, mailboxes: Mailbox[], query: Query): string[] {
  if (mailboxes.length === 0) return [];
  // The labels of a message that was never read are not known.
  const stores = mailboxes.some(({ kind }) => kind === "label") ? null : mailboxes.map(({ name }) => name);
  // One old damaged message must not fail every look at the latest arrivals, on which scheduled replies wait.
  const latest = conjuncts(query).some(({ kind }) => kind === "arrived");
  const count = latest ? 0 : account.mailIndex.withheld(account.key, stores);
  const withheld = `The provider of account ${account.name} would not give ${count} message(s), which may be missing here.`;
  return [...(count > 0 ? [withheld] : []), ...cappedGaps(account, mailboxes, query)];
}

/**
 * A provider's search for `Muller` may miss `Müller`. Any word could be so missed, so this speaks only where that is
 * likely or would mislead: when a match shows another spelling, and when nothing was found at all.
 */
export function accentGaps(
  account: Account,
  query: Query,
  found: { emails: IdentifiedMessage[]; total: number },
): string[] {
  const words = account.reader.capabilities.mindsAccents ? accentableWords(query) : [];
  if (words.length === 0) return [];
  const cause = `Account ${account.name} was searched by its provider, which minds accents`;
  for (const { message } of found.emails) {
    const spelling = otherSpelling(message, words);
    if (spelling) return [`${cause}. Search for "${spelling}" too.`];
  }
  const typedPlain = words.every((word) => /^[a-z]+$/i.test(word));
  return found.total === 0 && typedPlain ? [`${cause}. If a word may have one, search again with it.`] : [];
}
