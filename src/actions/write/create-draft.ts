import { z } from "zod";
import { Failure } from "../../failure.ts";
import { saveDraft } from "../../messages/changes/drafts.ts";
import { resolveId } from "../../messages/ids/resolve.ts";
import { writingAccount } from "../../services/writing/sender.ts";
import { type Written, writeNew, writeReply } from "../../services/writing/write.ts";
import { defineAction } from "../action.ts";
import { addresses, body, copies, id, off, optional, paths, subject } from "../schema/inputs.ts";
import { draftResult, outgoingOf, reportDraft, saveChecked } from "./composing.ts";
import { content, filesFor } from "./content.ts";

const visibleByDefault = () => /^(1|true|yes|on)$/i.test(process.env.APPLE_MAIL_MCP_DRAFT_VISIBLE?.trim() ?? "");

export const createDraft = defineAction({
  name: "create_draft",
  title: "Write a draft",
  description:
    "Save a message in Drafts for the user to review. Never sends. A new one needs to and subject; with reply_to_message_id it is a quoted reply in the thread.",
  effect: "adds",
  input: z.object({
    account: optional,
    body,
    to: addresses.optional(),
    subject: subject.optional(),
    ...copies,
    reply_to: z.object({ account: optional, mailbox: optional, id }).optional().describe("The original, by place"),
    reply_to_message_id: id.optional(),
    reply_all: off,
    visible: z.boolean().optional().describe("Show Apple Mail's window"),
    html_body: body.optional(),
    attachments: paths,
    from: optional,
    ...content,
  }),
  output: draftResult,
  example: { to: ["maria@example.com"], subject: "Lunch", body: "Are you free on Friday?" },
  async run(args, context) {
    const { profile, call } = context;
    const { reply_to, reply_to_message_id } = args;
    const to = args.to?.length ? args.to : undefined;
    const visible = args.visible ?? visibleByDefault();
    const request = { ...args, to, html: args.html_body, attachments: await filesFor(context, args) };
    const originalId = reply_to?.id ?? reply_to_message_id;
    if (reply_to && reply_to_message_id && reply_to.id !== reply_to_message_id) {
      throw new Failure("invalid_argument", "Both reply_to and reply_to_message_id were given", "Pass one of them");
    }

    let written: Written;
    if (originalId === undefined) {
      if (!to || !args.subject)
        throw new Failure(
          "invalid_argument",
          "A new message needs to and subject",
          "Pass both, or reply_to_message_id for a reply",
        );
      written = await writeNew(await writingAccount(profile, args), request);
    } else {
      const where = {
        account: reply_to?.account ?? args.account,
        mailbox: reply_to?.mailbox,
        anyAccount: !reply_to?.account,
      };
      const original = await resolveId(profile, originalId, where);
      const account = await writingAccount(profile, args, original.account);
      written = await writeReply(account, original, { ...request, replyAll: args.reply_all }, call);
    }
    const message = await outgoingOf(written, visible);
    const saved = await saveChecked(context, written, () => saveDraft(written.account, message));
    return reportDraft(written, saved, originalId ?? null, visible);
  },
});
