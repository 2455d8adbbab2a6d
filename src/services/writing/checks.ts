import { isOwn, ownAddresses } from "../../accounts/naming.ts";
import { sameAddress } from "../../mail/address.ts";
import { REPLIES_ELSEWHERE } from "../../mail/authenticity/cautions.ts";
import { recipientsOf } from "../../mail/compose/draft.ts";
import { DIVERTED, slipsOfReply, slipsOfWording } from "../../mail/compose/slips.ts";
import { type IdentifiedMessage, senderOf } from "../../mail/email.ts";
import { or, type Query } from "../../mail/query/query.ts";
import type { Profile } from "../../messages/account.ts";
import { asWarning, cautionsAbout } from "../../messages/history/judge.ts";
import { resolveId } from "../../messages/ids/resolve.ts";
import { readOne } from "../../messages/read.ts";
import { bouncedAddresses } from "../bounces.ts";
import { otherMail } from "./other-mail.ts";
import { resemblesContact, typoIn } from "./typos.ts";
import type { Written } from "./write.ts";

/** Checks never block, so a slow provider is not waited for. */
const PATIENCE_MS = 3_000;
const RECIPIENTS_COMPARED = 10;

/** What a stored draft answers, if the account still has it. */
async function answeredBy(profile: Profile, { account, draft, answers }: Written) {
  if (answers || !draft.inReplyTo) return answers;
  const handle = await resolveId(profile, draft.inReplyTo, { account: account.name }).catch(() => undefined);
  return handle && { account, email: await readOne(handle, "headers") };
}

async function newerInThread({ account, email }: NonNullable<Written["answers"]>, gaps: string[]): Promise<string[]> {
  const { messageId, references } = email.message;
  const links = new Set([references[0], messageId].filter((id) => typeof id === "string"));
  if (links.size === 0) return [];
  const query = or(...[...links].map((id): Query => ({ kind: "references", id })));
  const thread = await otherMail(account, query, { limit: 20, fresh: true, gaps });
  // By arrival, which no sender can set. A reply to the original is newer whatever the clocks say.
  const follows = ({ received, message }: IdentifiedMessage) =>
    message.messageId !== messageId &&
    !references.includes(message.messageId ?? "") &&
    (received > email.received ||
      (messageId !== null && [message.inReplyTo, ...message.references].includes(messageId)));
  const newer = thread.find((each) => follows(each) && !each.message.automated && !isOwn(account, senderOf(each)));
  return newer ? [`The thread has a newer message, from ${senderOf(newer)}: read ${newer.emailId} first.`] : [];
}

/** A foreign Reply-To is said once, by the slip, which also says that this reply goes there. */
async function aboutOriginal({ account, draft }: Written, answers: NonNullable<Written["answers"]>): Promise<string[]> {
  const { message } = answers.email;
  const slips = slipsOfReply(draft, message, [account, answers.account].flatMap(ownAddresses));
  const cautions = await cautionsAbout(answers.account, answers.email);
  const said = slips.some((slip) => slip.startsWith(DIVERTED));
  return [...cautions.filter((caution) => !(said && caution.startsWith(REPLIES_ELSEWHERE))).map(asWarning), ...slips];
}

async function lookUp(profile: Profile, written: Written, found: string[][]): Promise<void> {
  const { account, draft } = written;
  const answers = await answeredBy(profile, written);
  const original = answers?.email.message;
  if (answers && !written.answers) found.unshift(await aboutOriginal(written, answers));
  const gaps: string[] = [];
  if (answers) found.push(await newerInThread(answers, gaps));
  // Addresses that were copied from the original were not typed.
  const copied = original ? [original.from ?? [], original.replyTo, original.to, original.cc].flat() : [];
  const typed = recipientsOf(draft).filter(
    (each) => !isOwn(account, each) && !copied.some(({ address }) => sameAddress(address, each)),
  );
  for (const [address, { date, reason }] of await bouncedAddresses(
    account,
    recipientsOf(draft).slice(0, 2 * RECIPIENTS_COMPARED),
    gaps,
  )) {
    found.push([
      `Mail to ${address} bounced on ${new Date(date).toISOString().slice(0, 10)}: ${JSON.stringify(reason)}.`,
    ]);
  }
  const all = await profile.accounts();
  for (const address of typed.slice(0, RECIPIENTS_COMPARED)) found.push(await typoIn(account, all, address, gaps));
  if (gaps[0])
    found.push([`The recipients and the thread were checked against only part of your other mail. ${gaps[0]}`]);
}

/**
 * Sentences on what a person might regret sending. It never fails. `searches` adds the checks that look through the
 * mail, which are not worth a delay when nobody will see them before the message leaves, unless a recipient
 * looks mistyped.
 */
export async function checksBeforeSending(profile: Profile, written: Written, searches: boolean): Promise<string[]> {
  const { account, draft, answers } = written;
  const found = [slipsOfWording(draft, account.signature)];
  if (answers) found.unshift(await aboutOriginal(written, answers));
  const compared = recipientsOf(draft).slice(0, RECIPIENTS_COMPARED);
  if (!searches && !compared.some((address) => resemblesContact(account, address))) return found.flat();
  let timer: NodeJS.Timeout | undefined;
  const finished = await Promise.race([
    lookUp(profile, written, found).then(
      () => true,
      () => false,
    ),
    new Promise((resolve) => {
      timer = setTimeout(resolve, PATIENCE_MS, false);
    }),
  ]);
  clearTimeout(timer);
  return [
    ...found.flat(),
    ...(finished ? [] : ["The recipients and the thread could not be checked against your other mail."]),
  ];
}
