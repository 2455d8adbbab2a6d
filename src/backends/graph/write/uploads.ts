import type { AttachmentItem, FileAttachment, UploadSession } from "@microsoft/microsoft-graph-types";
import { Failure } from "../../../failure.ts";
import { buildMime } from "../../../mail/compose/build-mime.ts";
import type { Outgoing } from "../../../mail/compose/draft.ts";
import type { Attachment } from "../../../mail/message.ts";
import { BASE64_GROWTH } from "../../../mail/mime/one-file.ts";
import { bodyOf, malformed } from "../client/answer.ts";
import type { Client } from "../client/client.ts";
import { messagePath } from "../items.ts";

/** A request may have 4 MB and MIME travels as base64, but failures are reported from 2.2 MB of it. */
const MIME_BYTES = 2_000_000;
/** Sessions start at "3 MB". Where that means 3 MiB, Graph says so and the file is posted instead. */
const SESSION_BYTES = 3_000_000;
const RANGE_BYTES = 3 * 1024 * 1024;

/** What fits into one request, and the files that must follow it. */
export async function splitLarge({ draft, mime }: Outgoing): Promise<{ mime: Buffer; files: Attachment[] }> {
  if (mime.length <= MIME_BYTES || draft.attachments.length === 0) return { mime, files: [] };
  const header = mime.toString("latin1", 0, mime.indexOf("\r\n\r\n"));
  if (/^content-type:\s*(multipart\/(signed|encrypted)|application\/(x-)?pkcs7)/im.test(header)) {
    const reason = "Microsoft 365 takes a signed or encrypted message only up to 2 MB";
    throw new Failure("limit_exceeded", reason, "Send it from Outlook");
  }
  const bare = await buildMime({ ...draft, attachments: [] });
  // The first files stay while they fit, which keeps the order.
  let room = MIME_BYTES - bare.length;
  const kept = draft.attachments.filter(({ content }) => {
    room -= content.length * BASE64_GROWTH + 2000;
    return room > 0;
  });
  return { mime: await buildMime({ ...draft, attachments: kept }), files: draft.attachments.slice(kept.length) };
}

async function putRanges(client: Client, url: string, content: Buffer): Promise<void> {
  for (let start = 0; start < content.length; start += RANGE_BYTES) {
    const range = content.subarray(start, start + RANGE_BYTES);
    const end = start + range.length;
    const headers = {
      "Content-Type": "application/octet-stream",
      "Content-Range": `bytes ${start}-${end - 1}/${content.length}`,
    };
    const answer = await client.upload(url, headers, range);
    bodyOf(answer);
    if (end === content.length && answer.status !== 201) throw malformed("an upload that did not end with its file");
  }
}

/** Adds a file to a draft. No step is repeated after an unclear answer, since that could attach it twice. */
export async function attach(client: Client, id: string, file: Attachment): Promise<void> {
  const path = `${messagePath(id)}/attachments`;
  const { name, content, contentId } = file;
  const about = { name, contentType: file.mimeType, isInline: file.inline, contentId };
  if (content.length >= SESSION_BYTES) {
    const item: AttachmentItem = { ...about, attachmentType: "file", size: content.length };
    const session = await client.send<UploadSession | null>({
      method: "POST",
      path: `${path}/createUploadSession`,
      json: { AttachmentItem: item },
      repeatable: true,
    });
    if (session.ok || session.code !== "ErrorAttachmentSizeShouldNotBeLessThanMinimumSize") {
      return putRanges(client, bodyOf(session)?.uploadUrl ?? "", content);
    }
  }
  const attachment: FileAttachment = { ...about, contentBytes: content.toString("base64") };
  const json = { "@odata.type": "#microsoft.graph.fileAttachment", ...attachment };
  bodyOf(await client.send({ method: "POST", path, json }));
}
