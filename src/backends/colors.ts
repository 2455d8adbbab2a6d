import { FLAGGED, hasFlag, type Placement } from "../mail/email.ts";
import type { FlagChange } from "./backend.ts";

/** Apple Mail's flag colour as IMAP keywords (RFC 9979): three bits beside \Flagged, where none set is red. */
const BITS = ["$MailFlagBit0", "$MailFlagBit1", "$MailFlagBit2"];

export const isColorKeyword = (flag: string): boolean => hasFlag(BITS, flag);

/** The change with its colour spelt as keywords. A flag that is taken off loses its colour. */
export function colorAsKeywords({ add, remove, color }: FlagChange): { add: string[]; remove: string[] } {
  if (color === undefined) return { add, remove: hasFlag(remove, FLAGGED) ? [...remove, ...BITS] : remove };
  if (color < 0) return { add, remove: [...remove, ...BITS] };
  const set = BITS.filter((_, bit) => color & (1 << bit));
  return {
    add: [...new Set([...add, FLAGGED, ...set])],
    remove: [...remove, ...BITS.filter((keyword) => !set.includes(keyword))],
  };
}

/** Takes the colour's keywords out of stored flags, so that they do not show as tags. */
export function splitColor(stored: string[]): Pick<Placement, "flags" | "color"> {
  const flags = stored.filter((flag) => !isColorKeyword(flag));
  const color = BITS.reduce((sum, keyword, bit) => sum + (hasFlag(stored, keyword) ? 1 << bit : 0), 0);
  return hasFlag(flags, FLAGGED) && color < 7 ? { flags, color } : { flags };
}
