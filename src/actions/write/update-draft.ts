import { z } from "zod";
import { Failure } from "../../failure.ts";
import { replaceDraft, withDraft } from "../../messages/changes/drafts.ts";
import { loadAttachments } from "../../services/files.ts";
import { rewriteDraft } from "../../services/writing/rewrite.ts";
import { defineAction } from "../action.ts";
import { addresses, body, copies, id, optional, paths, subject } from "../schema/inputs.ts";
import { draftResult, outgoingOf, reportDraft, saveChecked } from "./composing.ts";
import { content, filesFromMail } from "./content.ts";

export const updateDraft = defineAction({
  name: "update_draft",
  title: "Change a draft",
  description:
    "Change a draft; what is not passed stays. body replaces the new text and keeps quote and signature; a list replaces the list, and [] clears it. Never sends.",
  effect: "rearranges",
  input: z.object({
    draft_id: id,
    body: body.optional(),
    to: addresses.optional(),
    ...copies,
    subject: subject.optional(),
    attachments: paths,
    from: optional,
    ...content,
    account: optional,
  }),
  output: draftResult,
  example: { draft_id: "m4k2x9c7q1vb", body: "Friday works better." },
  async run({ draft_id, account: accountName, format, ...edits }, context) {
    const { profile, call } = context;
    if (Object.keys(edits).length === 0) {
      throw new Failure(
        "invalid_argument",
        "Nothing to change was given",
        "Pass any of body, to, cc, bcc, subject, attachments, attach_from and from",
      );
    }
    return withDraft(context, draft_id, accountName, async (stored) => {
      const attachments = edits.attachments && (await loadAttachments(profile.config, call, edits.attachments));
      const moreFiles = await filesFromMail(context, edits.attach_from);
      const written = await rewriteDraft(stored, { ...edits, format, attachments, moreFiles });
      const outgoing = await outgoingOf(written);
      const saved = await saveChecked(context, written, () => replaceDraft(stored.account, stored.email, outgoing));
      return reportDraft(written, saved, written.draft.inReplyTo);
    });
  },
});
