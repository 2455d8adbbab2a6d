import { z } from "zod";
import { Failure } from "../../failure.ts";
import { htmlToText } from "../../mail/html/to-text.ts";
import { cautionsAbout } from "../../messages/history/judge.ts";
import { resolveId } from "../../messages/ids/resolve.ts";
import { wasAccepted } from "../../services/outbox/delivery.ts";
import { writingAccount } from "../../services/writing/sender.ts";
import { NO_QUOTE, writeReply } from "../../services/writing/write.ts";
import { defineAction, Result } from "../action.ts";
import { body, copies, id, off, optional, paths } from "../schema/inputs.ts";
import { text, texts } from "../schema/summary.ts";
import {
  assertNoTime,
  atTime,
  outgoingOf,
  reportPreview,
  reportSaved,
  saveChecked,
  savedAsDraft,
  sendAndReport,
  sending,
  sendResult,
} from "./composing.ts";
import { content, filesFor } from "./content.ts";

export const replyEmail = defineAction({
  name: "reply_email",
  title: "Reply",
  description:
    "Reply in the thread. Write only the new text: signature and quote are added. Without confirm it only previews; with confirm it sends, or saves a draft if save_as_draft.",
  effect: "sends",
  input: z.object({
    message_id: id.describe("Any id, such as an email_id"),
    body: body.optional(),
    html_body: body.optional().describe("Wins over body; kept only if rich"),
    account: optional,
    confirm: off,
    reply_all: off,
    save_as_draft: off,
    mailbox: optional,
    ...copies,
    attachments: paths,
    from: optional,
    ...content,
    ...sending,
  }),
  output: sendResult.extend({
    sent: z.boolean().optional(),
    replied: z.boolean().optional(),
    message_id: text,
    quoted_original: z.boolean(),
    warning: text.optional(),
    cautions: texts.optional(),
    ...savedAsDraft,
  }),
  example: { message_id: "m4k2x9c7q1vb", body: "Thursday works." },
  async run(args, context) {
    if (args.save_as_draft) assertNoTime(args);
    const { profile } = context;
    const words = args.html_body === undefined ? args.body : htmlToText(args.html_body).text;
    if (!words?.trim())
      throw new Failure("invalid_argument", "The reply has no text", "Pass body, or html_body with visible text");
    const attachments = await filesFor(context, args);
    const original = await resolveId(profile, args.message_id, {
      account: args.account,
      mailbox: args.mailbox,
      anyAccount: true,
    });
    const account = await writingAccount(profile, args, original.account);
    const request = { ...args, html: args.html_body, attachments, replyAll: args.reply_all, onlyShown: !args.confirm };
    const { email, quoted, ...written } = await writeReply(account, original, request, context.call);
    const cautions = await cautionsAbout(original.account, email);
    const report = <T>(outcome: T, sent: boolean | undefined) => ({
      sent,
      replied: sent,
      message_id: args.message_id,
      quoted_original: quoted,
      warning: quoted ? undefined : NO_QUOTE,
      cautions: cautions.length > 0 ? cautions : undefined,
      saved_as_draft: false,
      ...outcome,
    });

    if (!args.confirm) {
      const shown = await reportPreview(
        context,
        written,
        `Repeat with confirm=true to ${args.save_as_draft ? "save" : "send"} it.${atTime(args)}`,
        !args.save_as_draft,
      );
      return report(shown, false);
    }
    if (args.save_as_draft) return report(reportSaved(written.draft, await saveChecked(context, written)), false);
    const message = await outgoingOf(written);
    const { data, extra } = await sendAndReport(context, written, message, args, { answers: email.emailId });
    return new Result(report(data, data.delivery.status === "unknown" ? undefined : wasAccepted(data.delivery)), extra);
  },
});
