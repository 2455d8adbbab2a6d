// What only the index can add to a search: the messages that it probably means, and the text of attachments.
import { isFailure } from "../../failure.ts";
import { and, needsText } from "../../mail/query/query.ts";
import type { MailIndex, RankedScope } from "../../store/index/mail-index.ts";
import { visibleMail } from "../visibility.ts";
import type { Search } from "./find.ts";

/** A mirror is never indexed, so its mail cannot be ranked. */
export const mirrorIn = ({ mailboxes }: Search) => mailboxes.find(({ kind }) => kind === "mirror");

export const canRank = (search: Search): boolean =>
  search.account.index === "full" && !mirrorIn(search) && search.account.mailIndex.status(search.account.key).complete;

const readsFiles = ({ account }: Search) => account.index === "full" && account.indexAttachments;

/** The accounts whose attachments are searched. */
export const withFiles = (searches: Search[]): string[] =>
  searches.filter(readsFiles).map(({ account }) => account.key);

export async function scopeOf({ account, mailboxes, query }: Search): Promise<RankedScope> {
  const visible = await visibleMail(account);
  return { account: account.key, mailboxes: mailboxes.map(({ name }) => name), query: and(query, visible), visible };
}

/** Ranks as much as the index holds. `findEmails` has brought it up to date. */
export async function rankEmails(searches: Search[], page: Parameters<MailIndex["rank"]>[1]) {
  const indexed = searches.filter(
    ({ account }) => account.index === "full" && account.mailIndex.status(account.key).messages > 0,
  );
  const scopes = await Promise.all(indexed.map(scopeOf));
  return indexed[0]?.account.mailIndex.rank(scopes, page) ?? { emails: [], total: 0 };
}

/** Sentences on the attachments that a search for words could not look into yet. */
export async function unreadFiles(searches: Search[]): Promise<string[]> {
  const sentences: string[] = [];
  for (const search of searches.filter((each) => readsFiles(each) && needsText(each.query))) {
    const { account } = search;
    const scope = await scopeOf(search);
    try {
      const count = account.mailIndex.unreadFiles({ ...scope, query: scope.visible });
      if (count > 0) {
        sentences.push(
          `The attachments of ${count} message(s) in account ${account.name} are not indexed yet, so their text was not searched.`,
        );
      }
    } catch (error) {
      // There is no index yet, and the provider has answered.
      if (!isFailure(error, "storage_error")) throw error;
    }
  }
  return sentences;
}
