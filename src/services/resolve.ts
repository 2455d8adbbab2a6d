import type { Depth, Outcome } from "../backends/backend.ts";
import { groupBy } from "../batches.ts";
import { Failure, toFailure } from "../failure.ts";
import { assertReadableSize } from "../limits.ts";
import { dateOf, type Email } from "../mail/email.ts";
import type { WholeMessage } from "../mail/message.ts";
import { parseMessage } from "../mail/parse.ts";
import { and } from "../mail/query/query.ts";
import { looksLikeEmailId } from "../store/state/random-id.ts";
import { type Account, accountsNamed, accountWithKey, chooseOne, type Mailroom } from "./account.ts";
import { findEmails } from "./find/find.ts";
import { fetchEmails, lookUp, passOverUnreadable } from "./find/provider.ts";
import { mailboxesOf, mailboxNamed, pickMailbox, storesIn } from "./mailboxes.ts";
import { noSuchMessage, readEmails, unwrap } from "./read.ts";
import { hidesMail, visibleMail } from "./visibility.ts";

/** What a call says about where its ids are. */
export interface Where {
  account?: string;
  mailbox?: string;
  /** The account is the one to write from, so the message may be in another. */
  anyAccount?: boolean;
  /** The message will be changed, so one copy cannot stand in for another. */
  changing?: boolean;
}

export interface Target {
  account: Account;
  emailId: string;
}

const isNumber = (id: string) => /^\d{1,15}$/.test(id);

/** Lets "a, b" stand for two ids. A Message-ID may itself hold a comma, so it is never split. */
export function splitIds(ids: string[]): string[] {
  return ids.flatMap((id) => {
    const parts = id.split(/[\s,]+/).filter(Boolean);
    return parts.length > 0 && parts.every((part) => looksLikeEmailId(part) || isNumber(part)) ? parts : [id.trim()];
  });
}

/** Copies of one message, such as a mail to oneself in Sent and in the inbox, have the same content. */
export function contentKey({ message }: Email): string {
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

async function withMessageId(account: Account, id: string): Promise<Email[]> {
  const query = { kind: "messageId", id } as const;
  const mailboxes = storesIn(await mailboxesOf(account));
  const { emails } = await findEmails(
    [{ account, mailboxes, query, named: false }],
    { order: "newest", offset: 0, limit: 20 },
    "headers",
  );
  // The index may be a minute behind outside the inbox.
  if (emails.length === 0 && account.index !== "off") {
    const visible = and(query, await visibleMail(account));
    for (const mailbox of mailboxes)
      emails.push(...(await lookUp(account, mailbox, visible, "headers").catch(passOverUnreadable)));
  }
  return emails;
}

async function byMessageId(accounts: Account[], typed: string, where: Where): Promise<Target | undefined> {
  const id = `<${typed.replace(/^<|>$/g, "")}>`;
  const targets = (
    await Promise.all(
      accounts.map(async (account) => (await withMessageId(account, id)).map(({ emailId }) => ({ account, emailId }))),
    )
  ).flat();
  if (targets.length <= 1) return targets[0];

  const found: (Target & { email: Email; rank: number })[] = [];
  for (const target of targets) {
    const [outcome] = await readEmails(target.account, [target.emailId], "text");
    if (outcome?.ok === false && outcome.failure.code !== "not_found") throw outcome.failure;
    if (!outcome?.ok) continue;
    const mailboxes = await mailboxesOf(target.account);
    const isIn = (name: string) => outcome.value.mailboxes.includes(pickMailbox(mailboxes, name)?.name ?? "");
    found.push({ ...target, email: outcome.value, rank: isIn(where.mailbox ?? "INBOX") ? 0 : isIn("@trash") ? 2 : 1 });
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

async function byEmailId(room: Mailroom, id: string): Promise<Target | undefined> {
  const record = room.state.ids.get(id.toLowerCase());
  const account = record && (await accountWithKey(room, record.account));
  return record && account && { account, emailId: record.emailId };
}

/** Those that `allowed_senders` hides. They must not resolve at all, or the way in which a call fails would tell. */
async function hiddenAmong(targets: Target[]): Promise<Set<Target>> {
  const hidden = new Set<Target>();
  for (const [account, some] of groupBy(
    targets.filter(({ account }) => hidesMail(account)),
    ({ account }) => account,
  )) {
    const outcomes = await readEmails(
      account,
      some.map(({ emailId }) => emailId),
      "headers",
    );
    for (const [i, target] of some.entries()) {
      const outcome = outcomes[i];
      if (outcome?.ok === false && outcome.failure.code === "not_found") hidden.add(target);
    }
  }
  return hidden;
}

async function byNumbers(accounts: Account[], numbers: string[], where: Where): Promise<Map<string, Target>> {
  const [account, ...others] = accounts;
  const targets = new Map<string, Target>();
  if (!account || numbers.length === 0) return targets;
  if (others.length > 0) throw chooseOne(`The number ${numbers[0]} does not say which account it is in`, accounts);
  const { name } = await mailboxNamed(account, where.mailbox ?? "INBOX");
  const { reader } = account;
  const refs = await (reader.byNumbers?.(name, numbers.map(Number)) ??
    Promise.all(numbers.map((n) => reader.byNumber(name, Number(n)))));
  const unknown = refs.filter((ref) => ref !== null).filter((ref) => !account.state.ids.at(account.key, ref));
  await fetchEmails(account, unknown, "headers");
  numbers.forEach((number, i) => {
    const emailId = refs[i] && account.state.ids.at(account.key, refs[i])?.emailId;
    if (emailId) targets.set(number, { account, emailId });
  });
  return targets;
}

/** Turns ids of any form (email_id, Message-ID, the provider's number) into email_ids and their accounts. */
export async function resolveIds(room: Mailroom, ids: string[], where: Where): Promise<Outcome<Target>[]> {
  const named = await accountsNamed(room, where.account);
  const numbered = await byNumbers(named, ids.filter(isNumber), where);
  const resolve = async (id: string) => {
    if (isNumber(id)) return numbered.get(id);
    if (looksLikeEmailId(id)) return byEmailId(room, id);
    if (!/^(<.+>|\S+@\S+)$/.test(id) || id.length > 998) return undefined;
    const others = where.anyAccount ? (await room.accounts()).filter((account) => !named.includes(account)) : [];
    return (await byMessageId(named, id, where)) ?? byMessageId(others, id, where);
  };
  const outcomes: Outcome<Target>[] = [];
  for (const id of ids) {
    try {
      const value = await resolve(id);
      outcomes.push(value ? { ok: true, value } : { ok: false, failure: noSuchMessage(id) });
    } catch (error) {
      outcomes.push({ ok: false, failure: toFailure(error) });
    }
  }
  const hidden = await hiddenAmong(outcomes.flatMap((outcome) => (outcome.ok ? [outcome.value] : [])));
  return outcomes.map((outcome, i) => {
    if (!outcome.ok) return outcome;
    if (hidden.has(outcome.value)) return { ok: false, failure: noSuchMessage(ids[i] ?? "") };
    const { account } = outcome.value;
    if (where.anyAccount || named.includes(account)) return outcome;
    const elsewhere = `${ids[i]} is in account ${account.name}, not ${named[0]?.name}`;
    return { ok: false, failure: new Failure("invalid_argument", elsewhere, "Leave out account") };
  });
}

export async function resolveId(room: Mailroom, id: string, where: Where): Promise<Target> {
  return unwrap((await resolveIds(room, [id.trim()], where))[0]);
}

export async function readOne(room: Mailroom, id: string, where: Where, depth: Depth) {
  const { account, emailId } = await resolveId(room, id, where);
  const [outcome] = await readEmails(account, [emailId], depth);
  if (outcome?.ok === false && outcome.failure.code === "not_found") throw noSuchMessage(id);
  return { account, email: unwrap(outcome) };
}

export interface Whole {
  account: Account;
  email: Email;
  raw: Buffer;
  message: WholeMessage;
}

export async function readWhole(room: Mailroom, id: string, where: Where): Promise<Whole> {
  const { account, email } = await readOne(room, id, where, "headers");
  assertReadableSize(email.size);
  const raw = await account.reader.raw(email.ref);
  return { account, email, raw, message: await parseMessage(raw) };
}
