import { createHash } from "node:crypto";
import { isOwn } from "../../accounts/naming.ts";
import { Failure } from "../../failure.ts";
import { matchesAny } from "../../mail/address.ts";
import { type Draft, recipientsOf } from "../../mail/compose/draft.ts";
import { htmlToText } from "../../mail/html/to-text.ts";
import { timeWithZone } from "../../mail/time/future.ts";
import type { Account } from "../../messages/account.ts";
import { assertWritable } from "../../messages/changes/writer.ts";
import type { Sends } from "../../store/state/sends.ts";
import type { Request } from "./request.ts";

const DUPLICATE_WINDOW_MS = 10 * 60_000;
const HOUR_MS = 3_600_000;

function modeObjection(account: Account): Failure | undefined {
  const { name, mode } = account;
  if (mode === "read") {
    return new Failure(
      "not_allowed",
      `Account ${name} is in read mode, so it cannot send`,
      "Its owner can change `mode` in the config",
    );
  }
  const instead = "Use save_as_draft or create_draft, and let the owner send it";
  if (mode === "draft")
    return new Failure("not_allowed", `Account ${name} is in draft mode, so it cannot send`, instead);
  if (!account.canSend)
    return new Failure("unsupported", `Account ${name} has no \`smtp\` table, so it cannot send`, instead);
  return undefined;
}

/** Why this account may not send this message, whatever was sent before. */
export function objectionTo(account: Account, draft: Draft): Failure | undefined {
  const byMode = modeObjection(account);
  if (byMode) return byMode;
  if (!isOwn(account, draft.from.address)) {
    return new Failure(
      "not_allowed",
      `It is from ${draft.from.address}, which is not an address of account ${account.name}`,
      "Set from with update_draft; the owner can add it to `aliases` in the config",
    );
  }
  const recipients = recipientsOf(draft);
  if (recipients.length === 0)
    return new Failure("invalid_argument", "The message has no recipient", "Name at least one");
  const { allowedRecipients } = account;
  const outside = allowedRecipients ? recipients.filter((address) => !matchesAny(address, allowedRecipients)) : [];
  if (outside.length === 0) return undefined;
  return new Failure(
    "recipient_not_allowed",
    `Account ${account.name} may not write to ${outside.join(", ")}, so nothing was sent to anyone`,
    "Leave them out; the owner can change `allowed_recipients` in the config",
  );
}

/** Equal for the same sender, envelope recipients, subject, text and files, however they were composed. */
export function fingerprintOf(draft: Draft): string {
  const sha = (content: Buffer | string) => createHash("sha256").update(content).digest("hex");
  const plain = (text: string | null) => text?.replaceAll("\r", "").trim();
  return sha(
    JSON.stringify([
      draft.from.address.toLowerCase(),
      recipientsOf(draft)
        .map((address) => address.toLowerCase())
        .sort(),
      draft.subject.trim(),
      plain(draft.html ?? draft.text),
      draft.attachments.map(({ name, content }) => `${name} ${sha(content)}`).sort(),
    ]),
  );
}

/** Without what a model varies when it writes the same text again: spacing, a last full stop, and the style of marks. */
const plainly = (text: string) =>
  text
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/^[ \t]*[*•◦·+] /gm, "- ")
    .replaceAll("**", "")
    .replace(/[\p{Quotation_Mark}`\u02bc\u2032]/gu, "'")
    .replace(/\s*\p{Dash}+\s*/gu, "-")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/\.$/, "");

/** A fingerprint that is also equal for a retry which reads the same. */
export function likenessOf(draft: Draft): string {
  const { html } = draft;
  const links = html?.match(/(?<=\b(?:href|src)=["']?)(?!cid:)[^"'\s>]+/gi) ?? [];
  const text = [plainly(html === null ? draft.text : htmlToText(html).text), ...links].join(" ");
  return fingerprintOf({ ...draft, subject: plainly(draft.subject).toLowerCase(), text, html: null });
}

export function assertNotDuplicate(sends: Sends, draft: Draft): void {
  // Rows of format 1 have only the exact fingerprint, and their message may have had no HTML version.
  const exact = [draft, ...(draft.html && draft.text.trim() ? [{ ...draft, html: null }] : [])].map(fingerprintOf);
  const duplicate = sends.duplicate(exact, likenessOf(draft), Date.now() - DUPLICATE_WINDOW_MS);
  if (!duplicate) return;
  const again = "Pass send_again=true only if the user wants a second copy";
  if (duplicate.status === "held") {
    throw new Failure(
      "duplicate_send",
      "The same message is already held for approval",
      `The owner can run \`postwright approve ${duplicate.id}\`. ${again}`,
    );
  }
  if (duplicate.status === "scheduled") {
    throw new Failure(
      "duplicate_send",
      `The same message is already scheduled for ${timeWithZone(duplicate.sendAt ?? 0)}`,
      `To change the time, undo ${duplicate.id} first. ${again}`,
    );
  }
  const what =
    duplicate.status === "sending"
      ? "is being sent now"
      : `ended as ${duplicate.status} at ${new Date(duplicate.updated).toISOString()}`;
  throw new Failure("duplicate_send", `The same message ${what}`, again);
}

/** `ahead` counts sends that are about to start. */
export function assertUnderRate(sends: Sends, account: Account, ahead = 0): void {
  const started = sends.startedSince(account.key, Date.now() - HOUR_MS);
  if (started.length + ahead < account.maxSendsPerHour) return;
  const free = (started[started.length + ahead - account.maxSendsPerHour] ?? Date.now()) + HOUR_MS;
  throw new Failure(
    "rate_limited",
    `Account ${account.name} has reached its limit of ${account.maxSendsPerHour} sends an hour (max_sends_per_hour)`,
    `Try again after ${new Date(free).toISOString()}`,
  );
}

/** A rule is a change; unsubscribing counts as sending, though it may need no transport. */
export function assertMayRequest(account: Account, { kind }: Pick<Request, "kind">): void {
  assertWritable(account);
  if (kind === "rule" || account.mode !== "draft") return;
  throw new Failure(
    "not_allowed",
    `Account ${account.name} is in draft mode, and unsubscribing counts as sending`,
    "Give the owner the link from the preview; they can change `mode` in the config",
  );
}
