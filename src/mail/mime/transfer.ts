// Quoted-printable is libqp's work and base64 is Node's. Both take strings, so they are fed in chunks: a large file
// must never stand in memory as one. Neither reads uuencode.
import { libqp } from "../libraries.ts";

const [LF, CR, SPACE] = [0x0a, 0x0d, 0x20];
const CHUNK = 1 << 20;

/** Undoes a Content-Transfer-Encoding, as far as a damaged or cut body allows. May return `body` itself. */
export function decodeTransfer(body: Buffer, encoding: string): Buffer {
  switch (encoding.toLowerCase()) {
    case "base64":
      return decodeBase64(body);
    case "quoted-printable":
      return decodeQuotedPrintable(body);
    case "uuencode":
    case "x-uue":
    case "x-uuencode":
      return decodeUuencode(body);
    default:
      return body;
  }
}

function decodeBase64(body: Buffer): Buffer {
  // A list server may have put its footer, in the clear, below the encoded text.
  const footer = /\n(?:--|__)/.exec(body.toString("latin1", Math.max(0, body.length - 4096)));
  const end = footer ? Math.max(0, body.length - 4096) + footer.index : body.length;
  const out = Buffer.allocUnsafe(Math.ceil((end * 3) / 4));
  let length = 0;
  let rest = "";
  for (let start = 0; start < end; start += CHUNK) {
    const text = rest + body.toString("latin1", start, Math.min(end, start + CHUNK)).replace(/[^A-Za-z0-9+/=]+/g, "");
    // Some programs pad each line, and Node stops at the first padding.
    const runs = text.split(/=+/);
    const open = runs.pop() ?? "";
    for (const run of runs) length += out.write(run, length, "base64");
    const whole = open.length - (open.length % 4);
    length += out.write(open.slice(0, whole), length, "base64");
    rest = open.slice(whole);
  }
  length += out.write(rest, length, "base64");
  return out.subarray(0, length);
}

function decodeQuotedPrintable(body: Buffer): Buffer {
  const out = Buffer.allocUnsafe(body.length);
  let length = 0;
  for (let start = 0, end = 0; start < body.length; start = end) {
    end = endOfChunk(body, start);
    // libqp drops white space at the end of a line, which flowed text needs and message ids hash. Escaped, it stays.
    const text = body
      .toString("latin1", start, end)
      .replace(/=[ \t\r]+(?=\n|$)/g, "=")
      .replace(/[ \t](?=[\r\n]|$)/g, (space) => (space === " " ? "=20" : "=09"));
    length += libqp().decode(text).copy(out, length);
  }
  return out.subarray(0, length);
}

/** After a line, or in an endless line before an escape, so that no escape is split. */
function endOfChunk(body: Buffer, start: number): number {
  const from = start + CHUNK;
  const ahead = body.subarray(from, from + 1_000);
  if (ahead.includes(LF)) return from + ahead.indexOf(LF) + 1;
  return from + (ahead.includes("=") ? ahead.indexOf("=") : ahead.length);
}

function decodeUuencode(body: Buffer): Buffer {
  const out = Buffer.alloc(body.length);
  let length = 0;
  for (const [line] of body.toString("latin1").matchAll(/^[!-M][ -`]+$/gm)) {
    const sixBits = (at: number) => ((line.charCodeAt(at) || SPACE) - SPACE) & 63;
    for (let index = 0; index < sixBits(0) && length < out.length; index++) {
      const at = 1 + Math.floor(index / 3) * 4 + (index % 3);
      const shift = 2 + (index % 3) * 2;
      out[length++] = (sixBits(at) << shift) | (sixBits(at + 1) >> (6 - shift));
    }
  }
  return out.subarray(0, length);
}

const BINARY = /^content-transfer-encoding:\s*binary/im;
const NOT_LINES = /^content-type:\s*(?!text\/|multipart\/|message\/)\S/im;

/** Whether changing this message's line ends would damage a part. Text is often labelled binary, and is not harmed. */
export function hasBinaryPart(raw: Buffer): boolean {
  const bytes = raw.toString("latin1");
  return BINARY.test(bytes) && bytes.split(/\n\r?\n/).some((block) => BINARY.test(block) && NOT_LINES.test(block));
}

/** Turns each bare LF into CRLF. Returns `bytes` itself when there is none. */
export function withCrlf(bytes: Buffer): Buffer {
  let bare = 0;
  for (let at = bytes.indexOf(LF); at >= 0; at = bytes.indexOf(LF, at + 1)) if (bytes[at - 1] !== CR) bare++;
  if (bare === 0) return bytes;
  const out = Buffer.allocUnsafe(bytes.length + bare);
  for (let at = 0, length = 0; at < bytes.length; at++) {
    if (bytes[at] === LF && bytes[at - 1] !== CR) out[length++] = CR;
    out[length++] = bytes[at] as number;
  }
  return out;
}
