import { DRAFT, hasFlag, type IdentifiedMessage } from "../../mail/email.ts";
import type { Query } from "../../mail/query/query.ts";
import type { Account } from "../../messages/account.ts";
import { findEmails } from "../../messages/find/find.ts";
import { mailboxesOf, storesIn } from "../../messages/mailboxes.ts";

/**
 * The newest matches among mail that was really sent or received: a draft would vouch for its own typo.
 * With `fresh`, the inbox is looked at first, since what has just arrived matters most. What was not searched
 * is added to `gaps`.
 */
export async function otherMail(
  account: Account,
  query: Query,
  { limit, fresh, gaps }: { limit: number; fresh?: boolean; gaps: string[] },
): Promise<IdentifiedMessage[]> {
  const all = await mailboxesOf(account);
  const inbox = all.filter(({ role }) => role === "inbox");
  const mailboxes = storesIn(all).filter(({ role }) => role !== "drafts" && role !== "junk");
  const page = { order: "newest", offset: 0, limit } as const;
  if (fresh && account.index !== "off")
    gaps.push(...(await findEmails([{ account, mailboxes: inbox, query, named: true }], page, "headers")).gaps);
  const found = await findEmails([{ account, mailboxes, query, named: false }], page, "headers");
  gaps.push(...found.gaps);
  return found.emails.filter(({ flags }) => !hasFlag(flags, DRAFT));
}
