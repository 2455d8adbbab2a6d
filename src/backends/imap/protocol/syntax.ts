import iconv from "iconv-lite";

/** Syntax as strings, which hold printable ASCII only, and literals as buffers, which may hold anything. */
export type Piece = string | Buffer;
export type Command = string | Piece[];

/** What is left of a 4 KB line for a UID set or search keys once the rest of the command has its share. */
export const ARGUMENT_BYTES = 3000;

export const isPrintable = (text: string): boolean => /^[ -~]*$/.test(text);

export const isAtom = (text: string): boolean => /^[!-~]{1,255}$/.test(text) && !/[(){%*"\\\]]/.test(text);

/** Any text as one argument. NUL has no spelling in IMAP. */
export function astring(text: string): Piece {
  if (isPrintable(text) && text.length < 400) return `"${text.replace(/["\\]/g, "\\$&")}"`;
  return Buffer.from(text.replaceAll("\0", " "));
}

export function joinPieces(items: Piece[][], separator = " "): Piece[] {
  return items.flatMap((item, i) => (i ? [separator, ...item] : item));
}

/** Mailbox names and Gmail labels travel as modified UTF-7. */
export const encodeName = (name: string): string => iconv.encode(name, "utf-7-imap").toString("latin1");

export function decodeName(spelling: string): string {
  const wellFormed = isPrintable(spelling) && !/&(?![A-Za-z0-9+,]*-)/.test(spelling);
  return wellFormed && spelling.includes("&") ? iconv.decode(Buffer.from(spelling), "utf-7-imap") : spelling;
}

/** The UTC day of an instant, as `7-Mar-2026`. */
export function imapDay(time: number): string {
  const [, day, month, year] = new Date(time).toUTCString().split(" ");
  return `${Number(day)}-${month}-${year}`;
}
