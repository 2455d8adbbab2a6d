import { Failure } from "../failure.ts";
import { type Document, OPEN_IT_ELSEWHERE } from "./reading.ts";

type Format = "text" | "html" | "pdf" | "docx" | "xlsx" | "calendar" | "mail" | "tnef" | "smime";

const PICTURES: [RegExp, string][] = [
  [/^89504e470d0a1a0a/, "image/png"],
  [/^ffd8ff/, "image/jpeg"],
  [/^474946383[79]61/, "image/gif"],
  [/^52494646.{8}57454250/, "image/webp"],
];
const ZIP = "504b0304";
const TNEF = "789f3e22";
/** Office's older container, which also wraps a newer document that has a password. */
const COMPOUND_FILE = "d0cf11e0";

const magicOf = (content: Buffer) => content.toString("hex", 0, 12);

/** The type of a picture that models can view, by its bytes: a host rejects one whose label is wrong. */
export function pictureType(content: Buffer): string | undefined {
  return PICTURES.find(([magic]) => magic.test(magicOf(content)))?.[1];
}

/** Senders label files carelessly, so the bytes decide where they can, then the type and the name. */
export function formatOf({ name, mimeType, content, parameters }: Document): Format {
  const magic = magicOf(content);
  const start = content.toString("latin1", 0, 4096).replace(/^\xef\xbb\xbf/, "");
  const says = (type: RegExp, extension: RegExp) => type.test(mimeType) || extension.test(name);
  const pdf = says(/pdf$/i, /\.pdf$/i);
  if (magic.startsWith(TNEF)) return "tnef";
  if (magic.startsWith("30") && says(/pkcs7-mime$/i, /\.p7m$/i)) return "smime";
  if (start.startsWith("%PDF-") || (pdf && start.includes("%PDF-"))) return "pdf";
  const word = says(/wordprocessingml/i, /\.do[ct][xm]$/i);
  const excel = says(/spreadsheetml/i, /\.xl[st][xm]$/i);
  if (magic.startsWith(ZIP)) {
    // The archive's table of contents is at its end.
    const names = content.subarray(-1_000_000);
    if (word || (!excel && names.includes("word/document.xml"))) return "docx";
    if (excel || names.includes("xl/workbook.xml")) return "xlsx";
  } else if (magic.startsWith(COMPOUND_FILE)) {
    const cause = word || excel ? "is protected by a password" : "is in an older Office format, which cannot be read";
    throw new Failure(
      word || excel ? "unreadable" : "unsupported",
      `${JSON.stringify(name)} ${cause}`,
      OPEN_IT_ELSEWHERE,
    );
  } else if (says(/^message\/(rfc822|global|news)$/i, /\.eml$/i)) {
    return "mail";
  } else if (pdf || word || excel) {
    throw new Failure("unreadable", `${JSON.stringify(name)} is damaged, or not what its name says`, OPEN_IT_ELSEWHERE);
  } else if ((/^text\//i.test(mimeType) && parameters?.charset) || looksLikeText(start, mimeType)) {
    if (says(/calendar$|\/ics$/i, /\.(ics|vcs)$/i) || /^\s*BEGIN:VCALENDAR/i.test(start)) return "calendar";
    const untyped = !/^text\//i.test(mimeType) && /^\s*<(!doctype html|html)/i.test(start);
    return untyped || says(/\/x?html/i, /\.x?html?$/i) ? "html" : "text";
  }
  throw new Failure(
    "unsupported",
    `${JSON.stringify(name)} (${mimeType}) cannot be read as text or shown`,
    OPEN_IT_ELSEWHERE,
  );
}

function looksLikeText(start: string, mimeType: string): boolean {
  if (/^(audio|video|image)\/(?!svg)/i.test(mimeType)) return false;
  const controls = start.match(/[^\t\n\f\r -\xff]/g)?.length ?? 0;
  return /^(\xff\xfe|\xfe\xff)/.test(start) || (!start.includes("\0") && controls <= start.length / 50);
}
