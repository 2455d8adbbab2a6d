import { z } from "zod";
import { groupBy } from "../../batches.ts";
import { Failure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import { formatAddress } from "../../mail/address.ts";
import type { IdentifiedMessage } from "../../mail/email.ts";
import type { Account } from "../../messages/account.ts";
import { markAsRead } from "../../messages/changes/mark-as-read.ts";
import { learnHistory } from "../../messages/history/learn.ts";
import { isGone } from "../../messages/ids/not-seen.ts";
import { resolveIds } from "../../messages/ids/resolve.ts";
import { allowIndexAnswers } from "../../messages/offline/scope.ts";
import { isOutage } from "../../messages/read.ts";
import { readMany } from "../../messages/read-many.ts";
import { readHeaders } from "../../messages/read-whole.ts";
import { whatReplaced } from "../../services/meetings.ts";
import { defineAction } from "../action.ts";
import { ids, line, off, optional } from "../schema/inputs.ts";
import { invitation, shownInvitation } from "../schema/invitation.ts";
import { count, isoDate, maybeText, summary, summaryOf, text, texts, warnings } from "../schema/summary.ts";
import { windowOf } from "../schema/window.ts";
import { spilledFields, spillIfTooLarge } from "./large-result.ts";

const input = z.object({
  account_name: optional,
  email_ids: ids(LIMITS.idsPerRead),
  mailbox: line.default("INBOX"),
  mark_as_read: off,
  body_offset: z.int().min(0).default(0),
  max_body_length: z.int().min(1).max(100_000).default(20_000),
  include_headers: off,
});

const content = summary.extend({
  body: text,
  cc: texts,
  bcc: texts.optional(),
  reply_to: texts,
  in_reply_to: maybeText,
  references: maybeText,
  received: text,
  attachment_details: z.array(z.object({ name: text, mime_type: text, size: count, inline: z.boolean() })),
  invitation: invitation.optional(),
  headers: z.array(z.object({ name: text, value: text })).optional(),
});

async function contentOf(account: Account, email: IdentifiedMessage, args: z.output<typeof input>) {
  const { message } = email;
  const replaced = await whatReplaced(account, email);
  const shown: z.output<typeof content> = {
    ...summaryOf(account, email),
    body: windowOf(message.text, args.body_offset, args.max_body_length).text,
    cc: message.cc.map(formatAddress),
    bcc: message.bcc.length > 0 ? message.bcc.map(formatAddress) : undefined,
    reply_to: message.replyTo.map(formatAddress),
    in_reply_to: message.inReplyTo,
    references: message.references.join(" ") || null,
    received: isoDate(email.received),
    attachment_details: message.attachments.map(({ name, mimeType, size, inline }) => ({
      name,
      mime_type: mimeType,
      size,
      inline,
    })),
    invitation: message.invitation && {
      ...shownInvitation(message.invitation, message.text),
      ...(replaced.emailId && { status: "replaced", replaced_by: replaced.emailId }),
    },
    headers: args.include_headers ? await readHeaders(account, email) : undefined,
  };
  // A copy, since a slice of the text would keep all of it in memory.
  return structuredClone({
    shown,
    warnings: [...message.warnings.map((warning) => `${email.emailId}: ${warning}`), ...replaced.warnings],
  });
}

/** One sentence for each cause. */
function describeFailures(failed: { id: string; failure: Failure }[]): string[] {
  const byCause = groupBy(failed, ({ failure }) => (isGone(failure) ? "" : failure.message));
  return [...byCause].map(([cause, alike]) => {
    const which = alike.length > 3 ? `${alike.length} ids` : alike.map(({ id }) => id).join(", ");
    const why =
      cause === "" && alike.length > 1 ? "not_found: List or search again for current ids." : alike[0]?.failure.message;
    return `${which} could not be read. ${why}`;
  });
}

export const getEmailsContent = defineAction({
  name: "get_emails_content",
  title: "Read messages",
  description:
    "Read messages by id, many at once. A body ending in ...[TRUNCATED] goes on at body_offset + max_body_length. ~~x~~ is struck out, a | | b has an empty cell, and [in red: x] in a quote is likely an answer to it. Files are only named: see get_attachment_content. A calendar event comes as `invitation`. Changes nothing unless mark_as_read.",
  effect: "marks",
  input,
  output: z.object({
    emails: z.array(content),
    failed_ids: texts,
    requested_count: count,
    retrieved_count: count,
    warnings,
    ...spilledFields,
  }),
  example: { email_ids: ["m4k2x9c7q1vb"] },
  async run(args, { profile, call }) {
    if (!args.include_headers) allowIndexAnswers();
    const resolved = await resolveIds(profile, args.email_ids, { account: args.account_name, mailbox: args.mailbox });
    const handles = resolved.flatMap((outcome) => (outcome.ok ? [outcome.value] : []));
    const learnt = await Promise.all(
      [...new Set(handles.map(({ account }) => account))].map((account) => learnHistory(account)),
    );
    const read = await readMany(handles, call, (account, email) => contentOf(account, email, args));
    const outcomes = resolved.map((outcome) => (outcome.ok ? read.get(outcome.value.emailId) : outcome));
    const emails = outcomes.flatMap((outcome) => (outcome?.ok ? [outcome.value.shown] : []));
    const failed = args.email_ids.flatMap((id, i) => {
      const outcome = outcomes[i];
      return outcome?.ok === false ? [{ id, failure: outcome.failure }] : [];
    });
    const outage = failed.find(({ failure }) => isOutage(failure));
    if (outage && emails.length === 0) {
      const { code, reason, next } = outage.failure;
      const hint = "Without include_headers, what is synced can be read";
      throw args.include_headers ? new Failure(code, reason, `${next.replace(/\.$/, "")}. ${hint}`) : outage.failure;
    }

    const notes = [...read.values()].flatMap((outcome) => (outcome.ok ? outcome.value.warnings : []));
    if (args.mark_as_read) {
      // Also those that the index takes for read, since it may be behind.
      const { marked, warnings } = await markAsRead(
        handles.filter(({ emailId }) => read.get(emailId)?.ok),
        call,
      );
      for (const email of emails) email.seen ||= marked.has(email.email_id);
      notes.push(...warnings);
    }
    return spillIfTooLarge(profile.config, {
      emails,
      failed_ids: failed.map(({ id }) => id),
      requested_count: outcomes.length,
      retrieved_count: emails.length,
      warnings: [...notes, ...learnt.flat(), ...describeFailures(failed)],
    });
  },
});
