import { randomUUID } from "node:crypto";
import { type Call, GraphError, notFound, type Reply, type Route } from "./call.ts";
import { type File, mimeOf, rewrite } from "./content.ts";
import type { Mail } from "./mailbox.ts";
import { fileShape } from "./shapes.ts";

export const REQUEST_BYTES = 4 * 1024 * 1024;

function draftOf(call: Call, id: string): Mail {
  const mail = call.mailbox.mail(id);
  if (!mail.isDraft) throw new GraphError(400, "ErrorInvalidOperation", "The message is not a draft.");
  return mail;
}

function attach(call: Call, mail: Mail, { name, contentType, isInline, contentId }, bytes: Buffer) {
  const file: File = { name, contentType, isInline, contentId, bytes };
  mail.content.files.push(file);
  mail.content.edited = true;
  call.mailbox.touch(mail, "other");
  return fileShape(call, file, mail.content.files.length - 1, "name,size");
}

/** Attachments, upload sessions and the way out. */
export function createSending(uploadOrigin: () => string) {
  const sessions = new Map<string, { call: Call; mail: Mail; item; ranges: Buffer[]; received: number }>();
  const timers = new Set<NodeJS.Timeout>();

  function post(call: Call, id: string) {
    const json = call.typed("FileAttachment", call.json);
    if (json["@odata.type"] !== "#microsoft.graph.fileAttachment") throw new GraphError(422, "UnprocessableType");
    return { status: 201, body: attach(call, draftOf(call, id), json, Buffer.from(json.contentBytes, "base64")) };
  }

  function openSession(call: Call, id: string) {
    const item = call.typed("AttachmentItem", call.json.AttachmentItem);
    if (item.size < 3_000_000 || (item.size < 3 * 1024 * 1024 && call.is("sessionMinimumIsBinary"))) {
      throw new GraphError(400, "ErrorAttachmentSizeShouldNotBeLessThanMinimumSize");
    }
    if (call.shared && !call.is("sharedUploadsWork")) throw new GraphError(403, "ErrorAccessDenied");
    const secret = randomUUID();
    sessions.set(secret, { call, mail: draftOf(call, id), item, ranges: [], received: 0 });
    const uploadUrl = `${uploadOrigin()}/api/v2.0/AttachmentSessions?authtoken=${secret}`;
    const expirationDateTime = new Date(Date.now() + 3_600_000).toISOString();
    return {
      status: 201,
      body: call.typed("UploadSession", { uploadUrl, expirationDateTime, nextExpectedRanges: ["0-"] }),
    };
  }

  function put(url: URL, headers: Record<string, string>, bytes: Buffer): Reply {
    if (headers.authorization) throw new GraphError(401, "InvalidAudienceForResource");
    const session = sessions.get(url.searchParams.get("authtoken"));
    if (!session) throw notFound();
    if (bytes.length >= REQUEST_BYTES) throw new GraphError(413, "RequestEntityTooLarge");
    const { call, mail, item, ranges, received } = session;
    if (headers["content-range"] !== `bytes ${received}-${received + bytes.length - 1}/${item.size}`) {
      throw new GraphError(400, "InvalidStart");
    }
    ranges.push(bytes);
    session.received += bytes.length;
    if (session.received < item.size) return { status: 200, body: { nextExpectedRanges: [String(session.received)] } };
    attach(call, mail, item, Buffer.concat(ranges));
    return { status: 201 };
  }

  async function send(call: Call, id: string) {
    const { mailbox } = call;
    const mail = draftOf(call, id);
    const { from, to, cc, bcc, files } = mail.content;
    const recipients = [...new Set([...to, ...cc, ...bcc].map(({ address }) => address))];
    if (recipients.length === 0) throw new GraphError(400, "ErrorInvalidRecipients");
    if (from && sending.sendAsDenied.includes(from.address)) throw new GraphError(403, "ErrorSendAsDenied");
    if (files.reduce((sum, file) => sum + file.bytes.length, 0) > sending.sizeLimit) {
      throw new GraphError(400, "ErrorMessageSizeExceeded");
    }
    const raw = await mimeOf(mail.content);
    const hides = bcc.length > 0 && call.is("hidesBccHeader");
    sending.delivered.push({ recipients, raw: hides ? rewrite(raw, { Bcc: null }) : raw });

    const file = () => {
      const folder = mailbox.folder("sentitems");
      const sent = { isDraft: false, received: Date.now() };
      if (call.is("sentCopyKeepsId")) return mailbox.move(Object.assign(mail, sent), folder);
      mailbox.remove(mail);
      mailbox.add(folder, mail.content, { ...mail, ...sent, folder, created: Date.now() });
    };
    if (sending.copyDelayMs === 0) file();
    else {
      if (!call.is("draftLingers")) mailbox.remove(mail);
      timers.add(setTimeout(file, sending.copyDelayMs));
    }
    return { status: 202 };
  }

  const sending = {
    delivered: [] as { recipients: string[]; raw: Buffer }[],
    /** How long after a send its copy shows in Sent Items. */
    copyDelayMs: 20,
    sizeLimit: 35 * 1024 * 1024,
    sendAsDenied: [] as string[],
    routes: [
      [/^POST \/messages\/([^/]+)\/attachments$/, post],
      [/^POST \/messages\/([^/]+)\/attachments\/createUploadSession$/, openSession],
      [/^POST \/messages\/([^/]+)\/send$/, send],
    ] as Route[],
    put,
    stop: () => timers.forEach(clearTimeout),
  };
  return sending;
}
