import { Failure } from "../../failure.ts";

export const cursorAt = (offset: number): string => `c${offset}`;

export function offsetOf(cursor: string | undefined): number {
  if (cursor === undefined) return 0;
  if (/^c\d{1,7}$/.test(cursor)) return Number(cursor.slice(1));
  throw new Failure(
    "invalid_argument",
    "cursor is not one that this tool gave",
    "Pass next_cursor from the last page, or leave it out",
  );
}
