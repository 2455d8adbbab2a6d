import { z } from "zod";
import { asWarning, cautionsAbout } from "../../messages/history/judge.ts";
import { resolveId } from "../../messages/ids/resolve.ts";
import { readWhole } from "../../messages/read-whole.ts";
import { writingAccount } from "../../services/writing/sender.ts";
import { writeForward } from "../../services/writing/write.ts";
import { defineAction } from "../action.ts";
import { addresses, body, copies, id, line, off, optional } from "../schema/inputs.ts";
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

export const forwardEmail = defineAction({
  name: "forward_email",
  title: "Forward",
  description:
    "Forward a message with its files, under an optional note in body. Sends at once unless preview or save_as_draft.",
  effect: "sends",
  input: z.object({
    account_name: optional,
    email_id: id,
    recipients: addresses,
    ...copies,
    body: body.optional(),
    source_mailbox: line.default("INBOX"),
    include_attachments: z.boolean().default(true),
    as_attachment: off,
    preview: off,
    save_as_draft: off,
    from: optional,
    ...content,
    ...sending,
  }),
  output: sendResult.extend(savedAsDraft),
  example: { email_id: "m4k2x9c7q1vb", recipients: ["accounts@example.com"], body: "For the books.", preview: true },
  async run(args, context) {
    if (args.save_as_draft) assertNoTime(args);
    const { profile } = context;
    // First, so that a forward never leaves without its content.
    const where = { account: args.account_name, mailbox: args.source_mailbox, anyAccount: true };
    const source = await readWhole(await resolveId(profile, args.email_id, where), context.call);
    const account = await writingAccount(profile, { account: args.account_name, from: args.from }, source.account);
    const written = await writeForward(account, source, {
      ...args,
      to: args.recipients,
      attachments: await filesFor(context, args),
      includeAttachments: args.include_attachments,
      asAttachment: args.as_attachment,
    });
    written.warnings.unshift(...(await cautionsAbout(source.account, source.email)).map(asWarning));
    if (args.preview) return reportPreview(context, written, `Repeat without preview to go ahead.${atTime(args)}`);
    if (args.save_as_draft) return reportSaved(written.draft, await saveChecked(context, written));
    return sendAndReport(context, written, await outgoingOf(written), args);
  },
});
