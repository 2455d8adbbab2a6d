import { randomUUID } from "node:crypto";
import PostalMime from "postal-mime";

export const DAY = 86_400_000;
export const daysAgo = (days: number) => new Date(Math.floor((Date.now() - days * DAY) / 1000) * 1000);

const word = (text: string) => (/^[ -~]*$/.test(text) ? text : `=?utf-8?B?${Buffer.from(text).toString("base64")}?=`);
const base64 = (content: Buffer | string) => Buffer.from(content).toString("base64").replace(/.{76}/g, "$&\r\n").trim();

const leaf = (type: string, content: Buffer | string, extra = "") =>
  `Content-Type: ${type}\r\n${extra}Content-Transfer-Encoding: base64\r\n\r\n${base64(content)}\r\n`;

function multipart(subtype: string, parts: string[], boundary = `boundary-of-${subtype}`): string {
  const body = parts.map((part) => `--${boundary}\r\n${part}`).join("");
  return `Content-Type: multipart/${subtype}; boundary="${boundary}"\r\n\r\n${body}--${boundary}--\r\n`;
}

/** Raw test mail, written without the product's code. A header given as null is left out. */
export function message({
  id = `<${randomUUID()}@example.com>`,
  from = "Ada Lang <ada@example.com>",
  to = "me@example.org",
  cc = null,
  subject = "Hello",
  date = daysAgo(0.5),
  parents = [],
  text = undefined,
  html = undefined,
  files = [],
  headers = {},
} = {}): Buffer {
  const all = {
    "Message-ID": id,
    Date: date?.toUTCString().replace("GMT", "+0000"),
    From: from,
    To: to,
    Cc: cc,
    Subject: subject && word(subject),
    "In-Reply-To": parents.at(-1),
    References: parents.join(" "),
    "MIME-Version": "1.0",
    ...headers,
  };
  const plain = text ?? (html === undefined ? "Just saying hello." : undefined);
  const bodies = [
    ...(plain === undefined ? [] : [leaf("text/plain; charset=utf-8", plain)]),
    ...(html === undefined ? [] : [leaf("text/html; charset=utf-8", html)]),
  ];
  const body = bodies.length > 1 ? multipart("alternative", bodies) : bodies[0];
  const attached = files.map(({ name, type = "application/octet-stream", content, inline }) =>
    leaf(type, content, `Content-Disposition: ${inline ? "inline" : "attachment"}; filename="${word(name)}"\r\n`),
  );
  const head = Object.entries(all).flatMap(([name, value]) => (value ? [`${name}: ${value}\r\n`] : []));
  return Buffer.from(head.join("") + (attached.length > 0 ? multipart("mixed", [body, ...attached]) : body));
}

/** Its text lies inside this many multiparts. */
export function nestedMessage(levels: number): Buffer {
  let body = leaf("text/plain", "At the bottom.");
  for (let level = 1; level <= levels; level++) body = multipart("mixed", [body], `level-${level}-`);
  return Buffer.from(`From: ada@example.com\r\nSubject: ${levels} levels\r\nMIME-Version: 1.0\r\n${body}`);
}

/** Reads raw mail as a recipient's program would. */
export async function opened(raw: Buffer) {
  const mail = await PostalMime.parse(raw);
  const addresses = (list = []) => list.map(({ address }) => address);
  return {
    ...mail,
    text: (mail.text ?? "").replaceAll("\r", "").trim(),
    to: addresses(mail.to),
    cc: addresses(mail.cc),
    bcc: addresses(mail.bcc),
    files: mail.attachments.map(({ filename, mimeType, content }) => ({
      name: filename,
      type: mimeType,
      content: Buffer.from(content),
    })),
  };
}
