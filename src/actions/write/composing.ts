import { z } from "zod";
import { Failure } from "../../failure.ts";
import { MIB } from "../../limits.ts";
import { formatAddress } from "../../mail/address.ts";
import type { Draft, Outgoing } from "../../mail/compose/draft.ts";
import { QUOTE_START } from "../../mail/compose/rich/markup.ts";
import { parseFuture, timeWithZone } from "../../mail/time/future.ts";
import { type SavedDraft, saveDraft } from "../../messages/changes/drafts.ts";
import { describeDelivery } from "../../services/outbox/delivery.ts";
import type { FollowUp } from "../../services/outbox/follow-up.ts";
import { objectionTo } from "../../services/outbox/policy.ts";
import { assertWithinLimits, toOutgoing } from "../../services/outgoing.ts";
import { checksBeforeSending } from "../../services/writing/checks.ts";
import type { Written } from "../../services/writing/write.ts";
import { type Context, Result, type SendingContext } from "../action.ts";
import { line, off } from "../schema/inputs.ts";
import { maybeText, text, texts, warnings } from "../schema/summary.ts";
import { windowOf } from "../schema/window.ts";

// What the tools that write mail have in common.

/** Only a long quote comes to more, and a host hangs up on a response of many megabytes. */
const PREVIEW_BYTES = 1.5 * MIB;
/** A quoted newsletter's markup would fill the model's context, and `body` has all of its words. */
const QUOTED_HTML_BYTES = 20_000;

const certainty = ["succeeded", "failed", "unknown"] as const;

export const delivery = z.object({
  status: z.enum(["sent", "partial", "failed", "unknown", "held", "scheduled"]),
  send_at: text.optional(),
  undo_id: text.optional(),
  message_id: text.optional(),
  approval_id: text.optional(),
  sent_copy: z.enum([...certainty, "skipped"]),
  recipients: z.array(z.object({ address: text, status: z.enum(certainty), reason: text.optional() })),
});

/** The arguments of every tool that sends. */
export const sending = {
  send_again: off,
  send_at: line
    .transform((typed) => (typed.trim() ? parseFuture(typed) : undefined))
    .optional()
    .describe("Send later"),
};

/** The end of a preview's instructions. */
export const atTime = ({ send_at }: { send_at?: number }) =>
  send_at ? ` It would go at ${timeWithZone(send_at)}.` : "";

export function assertNoTime({ send_at }: { send_at?: number }): void {
  if (send_at)
    throw new Failure("invalid_argument", "A draft has no time to be sent at", "Leave out save_as_draft or send_at");
}

export const preview = z.object({
  from: text,
  to: texts,
  cc: texts,
  bcc: texts,
  subject: text,
  body: text,
  html: text.optional(),
  attachments: texts,
});

export const sendResult = z.object({
  result: text,
  delivery: delivery.optional(),
  undo_id: text.optional(),
  preview: preview.optional(),
  warnings,
});

export const savedAsDraft = {
  saved_as_draft: z.boolean().optional(),
  draft_mailbox: text.optional(),
  draft_subject: text.optional(),
  draft_id: text.optional(),
};

export const draftResult = z.object({
  created: z.boolean(),
  account: text,
  mailbox: text,
  sender: text,
  to: texts,
  cc: texts,
  bcc: texts,
  subject: text,
  attachments: texts,
  visible: z.boolean(),
  replied_to_id: maybeText,
  draft_id: text.optional(),
  warnings,
});

function headOf(draft: Draft) {
  return {
    to: draft.to.map(formatAddress),
    cc: draft.cc.map(formatAddress),
    bcc: draft.bcc.map(formatAddress),
    subject: draft.subject,
    attachments: draft.attachments.map(({ name }) => name),
  };
}

async function warningsOf({ profile }: Context, written: Written, searches = true): Promise<string[]> {
  return [...written.warnings, ...(await checksBeforeSending(profile, written, searches))];
}

/** Its final bytes. */
export function outgoingOf({ account, draft, answers }: Written, visible?: boolean): Promise<Outgoing> {
  return toOutgoing(draft, { repliesTo: answers?.account === account ? answers.email.ref : undefined, visible });
}

/** Exactly what would go out, with a warning if sending it would be refused. */
export async function reportPreview(context: Context, written: Written, how: string, sends = true) {
  const { account, draft } = written;
  assertWithinLimits(draft);
  const objection = sends && objectionTo(account, draft);
  const notes = objection ? [`Sending this would be refused. ${objection.message}`] : [];
  const shown = (whole: string, bytes = PREVIEW_BYTES) => windowOf(whole, 0, whole.length, bytes);
  const quote = draft.html?.indexOf(QUOTE_START) ?? -1;
  const room =
    quote < 0 ? PREVIEW_BYTES : Buffer.byteLength(JSON.stringify(draft.html?.slice(0, quote))) + QUOTED_HTML_BYTES;
  const [body, html] = [
    shown(draft.text),
    draft.html === null ? undefined : shown(draft.html, Math.min(room, PREVIEW_BYTES)),
  ];
  const endsInQuote = html?.next && room < PREVIEW_BYTES;
  if (body.next || (html?.next && !endsInQuote))
    notes.push(`The preview ends at its limit of ${PREVIEW_BYTES / MIB} MiB; the message goes on.`);
  return {
    result: `Nothing was sent or saved. ${how}${endsInQuote ? " The html shown ends inside the quoted original, which goes whole." : ""}`,
    preview: { from: formatAddress(draft.from), ...headOf(draft), body: body.text, html: html?.text },
    warnings: [...(await warningsOf(context, written)), ...notes],
  };
}

/** Stores it with `save`, by default as a new draft. */
export async function saveChecked(
  context: Context,
  written: Written,
  save = async (): Promise<SavedDraft> => saveDraft(written.account, await outgoingOf(written)),
): Promise<SavedDraft> {
  const saved = await save();
  return { ...saved, warnings: [...(await warningsOf(context, written)), ...saved.warnings] };
}

export function reportSaved(draft: Draft, saved: SavedDraft) {
  return {
    result: `Saved as a draft in ${saved.mailbox}. Nothing was sent.`,
    saved_as_draft: true,
    draft_mailbox: saved.mailbox,
    draft_subject: draft.subject,
    draft_id: saved.email?.emailId,
    warnings: saved.warnings,
  };
}

export function reportDraft(
  { account, draft }: Written,
  saved: SavedDraft,
  repliedTo: string | null,
  visible = false,
): z.output<typeof draftResult> {
  return {
    created: true,
    account: account.name,
    mailbox: saved.mailbox,
    sender: formatAddress(draft.from),
    ...headOf(draft),
    visible,
    replied_to_id: repliedTo,
    draft_id: saved.email?.emailId,
    warnings: saved.warnings,
  };
}

export async function sendAndReport(
  context: SendingContext,
  written: Written,
  message: Outgoing,
  { send_again: sendAgain, send_at: sendAt }: z.output<z.ZodObject<typeof sending>>,
  followUp: FollowUp = {},
) {
  const { account } = written;
  const waits = account.mode === "ask" || sendAt !== undefined || account.undoSendMs > 0;
  const warnings = await warningsOf(context, written, waits);
  const sent = await context.outbox.send(account, { message, followUp, warnings, sendAt }, sendAgain, context.call);
  // The result says it.
  const { note, ...delivery } = sent.delivery;
  return new Result(
    {
      result: describeDelivery(sent.delivery),
      delivery,
      undo_id: delivery.undo_id,
      warnings: [...warnings, ...sent.warnings],
    },
    { failure: sent.failure },
  );
}
