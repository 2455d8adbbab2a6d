import MailComposer from "nodemailer/lib/mail-composer";
import PostalMime from "postal-mime";

export interface Person {
  name: string;
  address: string;
}

export interface File {
  name: string;
  contentType: string;
  bytes: Buffer;
  isInline: boolean;
  contentId?: string;
}

/** A message as Exchange keeps it: taken apart, by another parser than the product's. */
export interface Content {
  raw: Buffer;
  /** The parts no longer match `raw`. */
  edited: boolean;
  headers: { name: string; value: string }[];
  messageId: string | null;
  inReplyTo?: string;
  references?: string;
  threadIndex?: Buffer;
  subject: string;
  date: number | null;
  from?: Person;
  to: Person[];
  cc: Person[];
  bcc: Person[];
  replyTo: Person[];
  text?: string;
  html?: string;
  files: File[];
  /** A meeting request's calendar part, which Graph does not list among the attachments. */
  invitation?: File;
}

const people = (list): Person[] => [list ?? []].flat().flatMap((each) => each.group ?? [each]);

/** Replaces headers in MIME; an empty value removes one. */
export function rewrite(raw: Buffer, set: Record<string, string | null | undefined>): Buffer {
  const end = /\r?\n\r?\n/.exec(raw.toString("latin1", 0, 100_000))?.index ?? raw.length;
  const names = Object.keys(set).map((name) => name.toLowerCase());
  const fields = raw.toString("latin1", 0, end).split(/\r?\n(?![ \t])/);
  const kept = fields.filter((field) => !names.includes(field.split(":")[0].toLowerCase()));
  const added = Object.entries(set).flatMap(([name, value]) => (value ? [`${name}: ${value}`] : []));
  return Buffer.concat([Buffer.from([...kept, ...added].join("\r\n"), "latin1"), raw.subarray(end)]);
}

export async function contentOf(raw: Buffer): Promise<Content> {
  const mail = await PostalMime.parse(raw, { forceRfc822Attachments: true }).catch(() =>
    PostalMime.parse(rewrite(raw, { "Content-Type": "text/plain" })),
  );
  const header = (name) => mail.headers.find(({ key }) => key === name)?.value;
  const files = mail.attachments.map((file, index) => ({
    name: file.filename ?? `ATT${String(index + 1).padStart(5, "0")}`,
    contentType: file.mimeType,
    bytes: Buffer.from(file.content as ArrayBuffer),
    isInline: file.disposition ? file.disposition === "inline" : Boolean(file.contentId),
    contentId: file.contentId?.replace(/[<>]/g, ""),
  }));
  const invitation = files.find(({ name, contentType }) => contentType === "text/calendar" && name.startsWith("ATT0"));
  return {
    raw,
    edited: false,
    headers: mail.headers.map(({ key, originalKey, value }) => ({ name: originalKey ?? key, value })),
    messageId: mail.messageId ?? null,
    inReplyTo: mail.inReplyTo,
    references: mail.references,
    threadIndex: header("thread-index") ? Buffer.from(header("thread-index"), "base64") : undefined,
    subject: mail.subject ?? "",
    date: Date.parse(mail.date ?? "") || null,
    from: people(mail.from)[0],
    to: people(mail.to),
    cc: people(mail.cc),
    bcc: people(mail.bcc),
    replyTo: people(mail.replyTo),
    text: mail.text,
    html: mail.html,
    files: files.filter((file) => file !== invitation),
    invitation,
  };
}

/** The MIME without a Bcc header, unless `raw` has one and is used. */
export async function mimeOf(content: Content, rebuild = false): Promise<Buffer> {
  if (!rebuild && !content.edited) return content.raw;
  const { from, to, cc, replyTo, subject, messageId, inReplyTo, references, text, html, invitation } = content;
  const composed =
    /^(from|to|cc|bcc|reply-to|subject|date|message-id|in-reply-to|references|mime-version|content-.*)$/i;
  const composer = new MailComposer({
    ...{ from, to, cc, replyTo, subject, messageId, inReplyTo, references, text, html },
    date: new Date(content.date ?? 0),
    headers: content.headers
      .filter(({ name }) => !composed.test(name))
      .map(({ name, value }) => ({ key: name, value })),
    alternatives: invitation && [{ contentType: invitation.contentType, content: invitation.bytes }],
    attachments: content.files.map((file) => ({
      filename: file.name.startsWith("ATT0") ? false : file.name,
      content: file.bytes,
      contentType: file.contentType,
      contentDisposition: file.isInline ? "inline" : "attachment",
      cid: file.contentId,
    })),
    newline: "win",
  });
  return composer.compile().build();
}

export function showingBcc(raw: Buffer, { bcc }: Content): Buffer {
  return bcc.length > 0 ? rewrite(raw, { Bcc: bcc.map(({ address }) => address).join(", ") }) : raw;
}
