import { Failure } from "../../failure.ts";
import { DAY_MS } from "../../limits.ts";
import { DRAFT, hasFlag, type IdentifiedMessage } from "../../mail/email.ts";
import { and, or } from "../../mail/query/query.ts";
import type { Account } from "../../messages/account.ts";
import { findEmails } from "../../messages/find/find.ts";
import { mailboxesOf, storesIn } from "../../messages/mailboxes.ts";

/**
 * What people have written since about then in answer to any of these Message-IDs, also those whom `allowed_senders`
 * hides. Throws where it cannot tell.
 */
export async function answersTo(account: Account, messageIds: string[], since: number): Promise<IdentifiedMessage[]> {
  if (messageIds.length === 0) return [];
  // Trash counts, since an answer that was read and deleted is still an answer.
  const mailboxes = storesIn(await mailboxesOf(account)).filter(({ role }) => role !== "junk" && role !== "drafts");
  // By arrival, since a Date header can be anything. The day allows for a provider whose clock is wrong.
  const query = and(or(...messageIds.map((id) => ({ kind: "references" as const, id }))), {
    kind: "arrived",
    time: since - DAY_MS,
  });
  const page = { order: "newest", offset: 0, limit: 200 } as const;
  const { emails, gaps } = await findEmails(
    [{ account, mailboxes, query, named: true, hiddenToo: true }],
    page,
    "headers",
  );
  if (gaps[0]) throw new Failure("provider_error", `Could not check for an answer: ${gaps[0]}`, "Try again");
  return emails.filter(({ flags, message }) => !hasFlag(flags, DRAFT) && !message.automated);
}
