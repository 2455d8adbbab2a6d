import { addressKey } from "../../mail/address.ts";
import { DRAFT, hasFlag, type IdentifiedMessage, SEEN } from "../../mail/email.ts";
import type { Mailbox, Role } from "../../mail/mailbox.ts";
import type { Address } from "../../mail/message.ts";
import { fold } from "../../mail/query/fold.ts";
import { not } from "../../mail/query/query.ts";
import { firmsOf, type History, kindInHistory } from "../../mail/triage/history.ts";
import { isOffice } from "../../mail/triage/kind.ts";
import { bulkGroups } from "../../mail/triage/overview/bulk.ts";
import { floodersIn, worthReading } from "../../mail/triage/overview/glance.ts";
import { isInHouse, type Mail, senderKey, writtenAt } from "../../mail/triage/overview/mail.ts";
import { isOwnList } from "../../mail/triage/overview/needs-reply.ts";
import { triage } from "../../mail/triage/overview/triage.ts";
import { namePattern } from "../../mail/triage/wording/addressee.ts";
import { type Gist, gistOf } from "../../mail/triage/wording/gist.ts";
import { type Notice, noticeOf } from "../../mail/triage/wording/notice.ts";
import type { Account } from "../../messages/account.ts";
import { historyOf } from "../../messages/history/history.ts";
import { judge } from "../../messages/history/judge.ts";
import { learnHistory } from "../../messages/history/learn.ts";
import { mailboxesOf, mailboxNamed, storesIn } from "../../messages/mailboxes.ts";
import { withText } from "../../messages/with-text.ts";
import { joinBounces } from "../bounces.ts";
import { findIn, lastingMail, recentMail } from "./gather.ts";

const MOST_READ = 3_000;

/** Reading the words is most of the work, and an overview is asked for again and again. */
const readings = new WeakMap<Account, Map<string, { gist?: Gist; notice?: Notice }>>();

export interface Period {
  since: number;
  /** From when bulk mail is counted. */
  bulkSince: number;
  now: number;
}

/** Without a configured name, the first word of an address such as maya.chen@ stands in. */
function namesOf({ names, own }: History): string[] {
  if (names.length > 0) return names;
  return [...own].flatMap((address) => /^(?!info|sales|mail|contact|office|hello|admin)\p{L}{3,}/u.exec(address) ?? []);
}

/** A stranger's first word through a sending service, with nothing else to say that a program wrote it. */
function isSentByProgram(email: IdentifiedMessage, history: History): boolean {
  const { viaService, inReplyTo } = email.message;
  const sender = senderKey(email);
  return Boolean(viaService) && inReplyTo === null && !history.contacts.has(sender) && !isInHouse(sender, history);
}

/** The address is made of its owner's name, as a person's is and a department's is not. */
function sharesName(from: Address | null): boolean {
  const local = fold(from?.address.replace(/@.*/, "") ?? "");
  const words = fold(from?.name ?? "").match(/[a-z]{3,}/g);
  return !isOffice(from?.address ?? "") && (words?.some((word) => local.includes(word)) ?? true);
}

function asMail(account: Account, emails: IdentifiedMessage[], all: Mailbox[], history: History): Mail[] {
  const names = new Map(all.map(({ role, name }) => [role, name]));
  const name = namePattern(namesOf(history));
  const kept = readings.get(account);
  const known: NonNullable<typeof kept> = kept && kept.size < 2 * MOST_READ ? kept : new Map();
  readings.set(account, known);
  return emails.flatMap((email) => {
    const isIn = (role: Role) => email.mailboxes.includes(names.get(role) ?? "");
    if (hasFlag(email.flags, DRAFT) || isIn("drafts")) return [];
    const { kind, cautions, forged } = judge(account, email);
    // A form may write in the user's name, with the visitor as its Reply-To.
    const passedOn =
      isIn("inbox") &&
      email.message.replyTo.some(({ address }) => !history.own.has(addressKey(address))) &&
      !email.message.bulk;
    const fromMe = history.own.has(senderKey(email));
    const mine =
      isIn("sent") || (fromMe && cautions.length === 0 && !passedOn && !(isIn("inbox") && email.message.automated));
    // Text that has been fetched or indexed since is read again.
    const key = `${email.emailId} ${email.message.text.length} ${mine || name.source}`;
    const reading = known.get(key) ?? {};
    known.set(key, reading);
    const gist = () => (reading.gist ??= gistOf(email.message, mine ? undefined : name));
    const notice = () => (reading.notice ??= noticeOf(fold(email.message.subject ?? ""), email.message.text));
    // A person may relay mail through a service, but a firm's "How did we do?" is a program's.
    const speaks = () => gist().asks && sharesName(email.message.from);
    const byProgram = kind === "person" && !mine && !forged && isSentByProgram(email, history) && !speaks();
    return {
      ...email,
      kind: byProgram || (fromMe && passedOn && !mine) ? "notice" : kind,
      cautions: mine ? [] : cautions,
      forged: forged && !mine,
      mine,
      inInbox: isIn("inbox"),
      inTrash: isIn("trash"),
      arrived: mine ? writtenAt(email) : email.received,
      namesUser: () => name.test(fold(email.message.text)),
      gist,
      notice,
    };
  });
}

/** What needs attention in one account. `own` is every address of the user's. */
export async function overviewOf(account: Account, { since, bulkSince, now }: Period, own: string[]) {
  const all = await mailboxesOf(account);
  const inbox = await mailboxNamed(account, "@inbox");
  // Trash counts, since an answer that was read and deleted is still an answer.
  const stores = storesIn(all).filter(({ role }) => role !== "junk" && role !== "drafts");
  const recent = await recentMail(account, stores, since);
  const lasting = await lastingMail(account, inbox, stores, since);
  const unread = await findIn(account, [inbox], not({ kind: "flag", flag: SEEN }), 1, "headers");
  const warnings = [...recent.warnings, ...lasting.warnings, ...unread.gaps, ...(await learnHistory(account, true))];

  const past = historyOf(account);
  const addresses = new Set([...past.own, ...own.map(addressKey)]);
  const history = { ...past, own: addresses, firms: firmsOf(addresses) };
  const { glances } = recent;
  for (const glance of glances) glance.kind = kindInHistory(glance.kind, glance.sender, glance.list, history);
  const ownLists = new Set(
    [...new Set(glances.map(({ list }) => list))].filter((list) => isOwnList(fold(list), history)),
  );
  const chosen = worthReading(glances, history, (list) => ownLists.has(list)).map(({ emailId }) => emailId);
  if (chosen.length > MOST_READ)
    warnings.push(
      `Only the newest ${MOST_READ.toLocaleString("en")} personal messages of account ${account.name} were read. Pass a later since.`,
    );

  const unique = (emails: IdentifiedMessage[]) => [...new Map(emails.map((email) => [email.emailId, email])).values()];
  const read = await withText(account, unique([...recent.read(chosen.slice(0, MOST_READ)), ...lasting.emails]));
  if (read.unread > 0)
    warnings.push(`${read.unread} messages of account ${account.name} were weighed without their text.`);
  const mails = asMail(account, read.emails, all, history);
  // What bounced may have been sent before the period.
  const bounces = await joinBounces(
    account,
    mails.filter(({ kind }) => kind === "bounce"),
    warnings,
  );
  const known = new Set(mails.map(({ emailId }) => emailId));
  const returned = unique(bounces.flatMap(({ sent }) => (sent && !known.has(sent.emailId) ? sent : [])));
  const lists = triage([...mails, ...asMail(account, returned, all, history)], { history, since, now });

  const needed = new Map(
    Object.values(lists).flatMap((entries) =>
      entries.flatMap(({ mail, tier }) => (tier === "faint" ? [] : [[mail.emailId, mail.message.messageId] as const])),
    ),
  );
  const counted = glances.filter(({ mailboxes, date }) => date >= bulkSince && mailboxes.includes(inbox.name));
  const bulk = bulkGroups(counted, bulkSince, floodersIn(glances, history), needed).map((group) => ({
    ...group,
    sender: () => recent.read([group.emailId])[0]?.message.from ?? null,
  }));
  return { account, lists, bulk, unread: unread.total, warnings: [...new Set(warnings)] };
}
