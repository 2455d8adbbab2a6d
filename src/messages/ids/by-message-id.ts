import { Failure } from "../../failure.ts";
import { dateOf, type IdentifiedMessage } from "../../mail/email.ts";
import type { Account } from "../account.ts";
import { findEmails } from "../find/find.ts";
import { mailboxesOf, pickMailbox, storesIn } from "../mailboxes.ts";
import { assertInTime, outageOf } from "../offline/scope.ts";
import { acrossAccounts } from "../offline/waiting.ts";
import { readEmails } from "../read.ts";
import type { Handle } from "./handle.ts";
import { handleOf } from "./handle.ts";

/** What a call says about where its ids are. */
export interface Where {
  account?: string;
  mailbox?: string;
  /** The account is the one to write from, so the message may be in another. */
  anyAccount?: boolean;
  /** The message will be changed, so one copy cannot stand in for another. */
  changing?: boolean;
}

/** Copies of one message, such as a mail to oneself in Sent and in the inbox, have the same content. */
export function contentKey({ message }: IdentifiedMessage): string {
  const files = message.attachments.map(({ name }) => name);
  return JSON.stringify([
    message.messageId,
    message.from?.address,
    message.date,
    message.subject,
    message.text.trim(),
    files,
  ]);
}

/** `named` has every mailbox checked first. Finding nothing in an outage proves nothing. */
async function withMessageId(account: Account, id: string, named: boolean, gaps: string[]): Promise<Handle[]> {
  const mailboxes = storesIn(await mailboxesOf(account));
  const { emails, gaps: own } = await findEmails(
    [{ account, mailboxes, query: { kind: "messageId", id }, named }],
    { order: "newest", offset: 0, limit: 20 },
    "headers",
  );
  gaps.push(...own);
  if (emails.length === 0) {
    const outage = outageOf(account);
    if (outage) throw outage;
    assertInTime(account);
  }
  return emails.map(({ emailId }) => handleOf(account, emailId));
}

/** An account that fails does not hide a message in another, but it may hold a second one that a change could mean. */
async function inAnyAccount(accounts: Account[], id: string, where: Where, gaps: string[]): Promise<Handle[]> {
  const answers = await acrossAccounts(accounts, (account) => withMessageId(account, id, false, gaps));
  const found = () => answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  if (found().length === 0) {
    // The index may be a minute behind outside the inbox.
    const indexed = accounts.filter(({ index }, i) => index !== "off" && answers[i]?.status === "fulfilled");
    answers.push(...(await acrossAccounts(indexed, (account) => withMessageId(account, id, true, gaps))));
  }
  const failed = answers.find((answer) => answer.status === "rejected");
  if (failed && (found().length === 0 || where.changing)) throw failed.reason;
  return found();
}

/** What was not searched is added to `gaps`. */
export async function byMessageId(
  accounts: Account[],
  typed: string,
  where: Where,
  gaps: string[],
): Promise<Handle | undefined> {
  const id = `<${typed.replace(/^<|>$/g, "")}>`;
  const handles = await inAnyAccount(accounts, id, where, gaps);
  if (handles.length <= 1) return handles[0];

  const found: (Handle & { email: IdentifiedMessage; rank: number })[] = [];
  for (const handle of handles) {
    const [outcome] = await readEmails(handle.account, [handle], "text");
    if (outcome?.ok === false && outcome.failure.code !== "not_found") throw outcome.failure;
    if (!outcome?.ok) continue;
    const mailboxes = await mailboxesOf(handle.account);
    const isIn = (name: string) => outcome.value.mailboxes.includes(pickMailbox(mailboxes, name)?.name ?? "");
    found.push({ ...handle, email: outcome.value, rank: isIn(where.mailbox ?? "INBOX") ? 0 : isIn("@trash") ? 2 : 1 });
  }
  const [best] = found.sort((a, b) => a.rank - b.rank);
  const alike = new Set(found.map(({ email }) => contentKey(email))).size === 1;
  if (found.length <= 1 || (alike && (!where.changing || best?.rank === 0))) return best;
  const list = found.map(
    ({ email }) => `${email.emailId} (${email.mailboxes[0]}, ${new Date(dateOf(email)).toISOString()})`,
  );
  throw new Failure(
    "ambiguous_id",
    `${id} fits ${found.length} ${alike ? "copies" : "different messages"}: ${list.join(", ")}`,
    "Pass the email_id of the one you mean",
  );
}
