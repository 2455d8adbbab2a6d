// How IMAP spells keywords and mailbox names. A Maildir does the same, since IMAP servers keep it.
import { iconv } from "../mail/libraries.ts";

export const isAtom = (text: string): boolean => /^[!-~]{1,255}$/.test(text) && !/[(){%*"\\\]]/.test(text);

/** Modified UTF-7. */
export const encodeName = (name: string): string => iconv().encode(name, "utf-7-imap").toString("latin1");

/** What is not modified UTF-7 stays as it is: `R&D` is a folder called R&D. */
export function decodeName(spelling: string): string {
  const encoded = spelling.includes("&") && !/[^ -~]|&(?![A-Za-z0-9+,]*-)/.test(spelling);
  return encoded ? iconv().decode(Buffer.from(spelling), "utf-7-imap") : spelling;
}
