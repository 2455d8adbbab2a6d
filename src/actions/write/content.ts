import { z } from "zod";
import { FORMATS } from "../../config/config.ts";
import { Failure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import { type Attachment, filesOf } from "../../mail/message.ts";
import { resolveId } from "../../messages/ids/resolve.ts";
import { readWhole } from "../../messages/read-whole.ts";
import { loadAttachments } from "../../services/files.ts";
import { assertFilesFit } from "../../services/outgoing.ts";
import type { Context } from "../action.ts";
import { attachmentNamed } from "../read/attachment.ts";
import { line } from "../schema/inputs.ts";

/** What every composing tool takes. The server's instructions say more, once. */
export const content = {
  format: z.enum(FORMATS).optional().describe("rich: body is Markdown"),
  attach_from: z.array(line).max(LIMITS.attachments).optional().describe("EMAIL_ID or EMAIL_ID/NAME"),
};

/** The files of one `attach_from` entry. A Message-ID may itself hold a slash, inside its brackets. */
async function filesNamed(context: Context, entry: string): Promise<Attachment[]> {
  const [, email_id = "", attachment_name] = /^(<[^<>]*>|[^/]*)\/?(.*)$/s.exec(entry.trim()) ?? [];
  if (!email_id)
    throw new Failure(
      "invalid_argument",
      "attach_from takes EMAIL_ID or EMAIL_ID/NAME",
      "Pass local paths in attachments",
    );
  if (attachment_name) return [(await attachmentNamed(context, { email_id, attachment_name })).attachment];
  const { message } = await readWhole(await resolveId(context.profile, email_id, {}), context.call);
  // What looks like a logo is meant too where there is nothing else.
  const files = filesOf(message).length > 0 ? filesOf(message) : message.attachments;
  if (files.length > 0) return files;
  throw new Failure("not_found", `${email_id} has no attachments`, "Check the id; forward_email passes on its text");
}

/** Files out of other mail, as they are there. They never touch the disk. */
export async function filesFromMail(context: Context, entries: string[] = []): Promise<Attachment[]> {
  const files: Attachment[] = [];
  for (const entry of entries) {
    for (const { name, mimeType, size, content, parameters } of await filesNamed(context, entry)) {
      if (files.some((file) => file.name === name && file.content.equals(content))) continue;
      files.push({ name, mimeType, size, content, parameters, inline: false });
    }
    assertFilesFit(
      files.length,
      files.reduce((sum, { size }) => sum + size, 0),
    );
  }
  return files;
}

export async function filesFor(context: Context, args: { attachments?: string[]; attach_from?: string[] }) {
  const local = await loadAttachments(context.profile.config, context.call, args.attachments);
  return [...local, ...(await filesFromMail(context, args.attach_from))];
}
