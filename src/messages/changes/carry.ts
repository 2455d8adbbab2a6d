// Takes one message from one account to another. At every step at least one whole copy exists.
import { unwrap } from "../../backends/outcome.ts";
import { Failure, toFailure } from "../../failure.ts";
import { assertReadableSize } from "../../limits.ts";
import { sameAddress } from "../../mail/address.ts";
import { type IdentifiedMessage, isTag, type Placement, sameRef } from "../../mail/email.ts";
import type { Mailbox } from "../../mail/mailbox.ts";
import type { WholeMessage } from "../../mail/message.ts";
import { parseMessage } from "../../mail/mime/parse.ts";
import { hasBinaryPart, withCrlf } from "../../mail/mime/transfer.ts";
import type { MoveStep } from "../../store/state/changes.ts";
import type { Account } from "../account.ts";
import { fetchEmails, lookUp } from "../find/provider-search.ts";
import { recordHandOver } from "../ids/places.ts";
import { mailboxesOf, mailboxNamed } from "../mailboxes.ts";
import { wholeMail } from "../memory.ts";
import { eraseOwn } from "./erase.ts";
import type { Item } from "./gate.ts";
import { mailboxFor } from "./role-mailbox.ts";
import { canImport, isUnsure, quietly, Writer } from "./writer.ts";

export interface TransferStep extends MoveStep {
  /** The key of the account that `to` is in. */
  account: string;
  /** Journalled, so that an undo restores what the other account could not keep. */
  tags: string[];
  color?: number;
  /** An earlier move broke off, and may have left its copy in `to`. */
  resumes?: boolean;
}

interface Route {
  source: Account;
  destination: Account;
  warnings: Set<string>;
}

interface Copy {
  email: IdentifiedMessage;
  /** Whether it was stored just now, and whether it has the very same bytes. */
  fresh: boolean;
  exact: boolean;
}

/** Its code has the journal mark the move as unsure, so that the next one looks for the copy. */
function halfDone(why: string, error: unknown): Failure {
  const reason = `The original was kept, since ${why} (${toFailure(error).reason}); moving it again makes no second copy`;
  return new Failure("connection_failed", reason, "Move it again");
}

/** Line ends as servers keep them. */
const normalised = (raw: Buffer) => (hasBinaryPart(raw) ? raw : withCrlf(raw));

const contentOf = ({ messageId, subject, from, text, attachments }: WholeMessage) =>
  JSON.stringify([messageId, subject, from, text.replace(/\s/g, ""), attachments.length]);

/** Exchange writes each message anew, so a copy that says and carries the same counts too. */
async function compare(account: Account, email: IdentifiedMessage, raw: Buffer): Promise<"exact" | "alike" | null> {
  const stored = normalised(await account.reader.raw(email.ref));
  if (stored.equals(raw)) return "exact";
  const [ours, theirs] = [await parseMessage(raw), await parseMessage(stored)];
  const hasFiles = ours.attachments.every(({ content }, i) => theirs.attachments[i]?.content.equals(content));
  return hasFiles && contentOf(ours) === contentOf(theirs) ? "alike" : null;
}

/** For a label it looks in the stores, since Gmail keeps a message once, whatever label it is stored under. */
async function twinsIn(account: Account, mailbox: Mailbox, { message: { messageId: id } }: IdentifiedMessage) {
  if (!id) return [];
  const places =
    mailbox.kind === "label" ? (await mailboxesOf(account)).filter(({ kind }) => kind === "store") : [mailbox];
  const twins: IdentifiedMessage[] = [];
  for (const place of places) twins.push(...(await lookUp(account, place, { kind: "messageId", id }, "headers")));
  return twins;
}

async function firstEqual(account: Account, candidates: IdentifiedMessage[], raw: Buffer) {
  for (const email of candidates) if (await compare(account, email, raw)) return email;
  return undefined;
}

/** An account that cannot take mail in has kept what left it in Trash. */
async function outOfTrash(account: Account, mailbox: Mailbox, original: IdentifiedMessage, raw: Buffer): Promise<Copy> {
  const [writer, trash] = [new Writer(account), await mailboxNamed(account, "@trash")];
  const kept = await firstEqual(account, await twinsIn(account, trash, original), raw);
  const moved = kept && unwrap((await writer.move([{ ...kept, placement: kept }], trash.name, mailbox.name))[0]);
  const [email] = moved ? await writer.readBack(mailbox, moved.ref) : [];
  if (email) return { email, fresh: false, exact: false };
  throw new Failure("not_allowed", `Its original was not found in ${trash.name} of ${account.name}`, "It was left");
}

/** If both accounts are one Gmail mailbox, the copy would be the original, and go to Trash with it. */
async function assertAnotherMailbox({ source, destination }: Route, original: IdentifiedMessage): Promise<void> {
  if (!sameAddress(source.address, destination.address)) return;
  const mailboxes = await mailboxesOf(destination);
  const label = mailboxes.find(({ kind }) => kind === "label");
  const trash = mailboxes.find(({ role }) => role === "trash");
  const twins = label ? await twinsIn(destination, label, original) : [];
  if (twins.every(({ ref }) => ref.mailbox === trash?.name)) return;
  const reason = `Account ${destination.name} has it already under the same address, so the two may be the same mailbox`;
  throw new Failure("invalid_argument", reason, "Move it within one account");
}

async function store(route: Route, step: TransferStep, original: IdentifiedMessage, raw: Buffer): Promise<Copy> {
  const account = route.destination;
  const [writer, mailbox] = [new Writer(account), await mailboxNamed(account, step.to)];
  const before = await twinsIn(account, mailbox, original);
  const inPlace = before.filter(({ mailboxes }) => mailboxes.includes(mailbox.name));
  const left = step.resumes && (await firstEqual(account, inPlace, raw));
  if (left) return { email: left, fresh: false, exact: false };
  if (!canImport(account)) return outOfTrash(account, mailbox, original, raw);
  await assertAnotherMailbox(route, original);

  const { flags, received, message } = original;
  const imported = { raw, messageId: message.messageId, flags: flags.filter((flag) => !isTag(flag)), received };
  const ref = await writer.importMessage(mailbox, imported);
  try {
    const [email] = ref ? await writer.readBack(mailbox, ref) : [];
    if (!email) throw new Error("it did not show up");
    // Gmail answers with a message that it already has, where it takes the two for the same.
    const fresh = !before.some((twin) => sameRef(twin.ref, email.ref));
    const likeness = await compare(account, email, raw);
    if (likeness) return { email, fresh, exact: likeness === "exact" };
    const stuck = fresh && (await eraseOwn(account, email, email.emailId));
    if (stuck) throw stuck;
  } catch (error) {
    throw halfDone(`its copy in ${step.to} could not be checked`, error);
  }
  throw new Failure("content_lost", `${account.name} did not store it whole, so it was not moved`, "Export it instead");
}

/** One at a time, since a provider may take some tags and not others. */
async function restoreMarks({ destination, warnings }: Route, email: IdentifiedMessage, { tags, color }: TransferStep) {
  const changes = [
    ...tags.map((tag) => ({ what: `the tag ${tag}`, add: [tag], remove: [] })),
    ...(color === undefined ? [] : [{ what: "a flag's colour", add: [], remove: [], color }]),
  ];
  for (const { what, ...change } of changes) {
    const [outcome] = await new Writer(destination).setFlags([{ ...email, placement: email }], change).catch(() => []);
    if (outcome?.ok) Object.assign(email, outcome.value);
    else warnings.add(`Account ${destination.name} did not keep ${what}.`);
  }
}

/** Only an original whose exact copy was made just now, and which an undo could store again, is removed for good. */
async function remove({ source, warnings }: Route, placement: Placement, from: string, copy: Copy): Promise<void> {
  const writer = new Writer(source);
  if (copy.fresh && copy.exact && canImport(source)) return void unwrap((await writer.erase([{ placement }]))[0]);
  const trash = await mailboxFor(source, "trash");
  if (from !== trash.name) unwrap((await writer.move([{ placement }], from, trash.name))[0]);
  warnings.add(`To be safe, what left account ${source.name} is still in its ${trash.name}.`);
}

/** Copies, verifies, hands the id to the copy, then removes the original. */
export async function carry(route: Route, { emailId, placement, step }: Item<TransferStep>): Promise<null> {
  const { source, destination } = route;
  const writer = new Writer(source);
  const [original] = await fetchEmails(source, [placement.ref], "headers");
  if (original?.emailId !== emailId)
    throw new Failure("not_found", `It has just left ${step.from}`, "Look for it again");
  assertReadableSize(original.size);
  const copy = await wholeMail.during(2 * original.size, async () =>
    store(route, step, original, normalised(await source.reader.raw(original.ref))),
  );
  await restoreMarks(route, copy.email, step);
  recordHandOver(source, destination, emailId, copy.email);
  try {
    await remove(route, original, step.from, copy);
  } catch (error) {
    const failure = toFailure(error);
    const [stays] = await source.reader.stat([original.ref]).catch(() => []);
    if (stays === null) return null;
    if (stays) {
      quietly(() => recordHandOver(destination, source, emailId, original));
      // After an unsure failure the removal may yet happen, so the copy must stay.
      if (copy.fresh && !isUnsure(failure) && !(await eraseOwn(destination, copy.email))) throw failure;
      throw halfDone(`it could not be removed after its copy was made in ${step.to}`, failure);
    }
    const reason = `It is in ${step.to} of ${destination.name}, and may still be in ${step.from} (${failure.reason})`;
    throw new Failure("connection_failed", reason, "Look in both");
  } finally {
    writer.expectChangeIn(original.ref.mailbox);
  }
  return null;
}
