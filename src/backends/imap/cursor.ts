import { packUids, unpackUids } from "./protocol/uid-set.ts";

/** A mailbox as the last sync left it. */
export interface Cursor {
  validity: string;
  modseq: string | null;
  uidNext: number;
  count: number;
  /** Every UID it held, packed. IMAP does not say what has left a mailbox, so we remember what was there. */
  uids: string;
  /** Gmail's labels. Renaming or deleting one changes messages without a new modseq. */
  labels: string[];
}

const VERSION = 1;

export function writeCursor(cursor: Omit<Cursor, "uids" | "count">, uids: number[]): string {
  return JSON.stringify({ version: VERSION, ...cursor, count: uids.length, uids: packUids(uids) });
}

/** Null for anything that this version did not write. */
export function readCursor(text: string | null): Cursor | null {
  try {
    const cursor = JSON.parse(text ?? "");
    const usable =
      cursor.version === VERSION &&
      (cursor.modseq === null || /^\d+$/.test(cursor.modseq)) &&
      Number.isInteger(cursor.uidNext) &&
      typeof cursor.uids === "string" &&
      Array.isArray(cursor.labels);
    return usable ? cursor : null;
  } catch {
    return null;
  }
}

export const uidsOf = (cursor: Cursor): number[] | null => unpackUids(cursor.uids);
