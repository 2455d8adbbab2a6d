import { batches } from "../../../batches.ts";
import { ARGUMENT_BYTES } from "./syntax.ts";

export const ascending = (uids: Iterable<number>): number[] => [...new Set(uids)].sort((a, b) => a - b);

function* ranges(sorted: number[]): Generator<string> {
  for (let start = 0, end = 0; start < sorted.length; start = ++end) {
    while (sorted[end + 1] === (sorted[end] ?? 0) + 1) end++;
    yield start === end ? `${sorted[start]}` : `${sorted[start]}:${sorted[end]}`;
  }
}

export const packUids = (uids: Iterable<number>): string => [...ranges(ascending(uids))].join(",");

/** Sets that each fit a command line and name at most `most` messages. */
export function uidSets(uids: Iterable<number>, most = Number.MAX_SAFE_INTEGER): string[] {
  const sets: string[] = [];
  for (const batch of batches(ascending(uids), most)) {
    let set = "";
    for (const range of ranges(batch)) {
      if (set.length + range.length >= ARGUMENT_BYTES) {
        sets.push(set);
        set = "";
      }
      set += set ? `,${range}` : range;
    }
    sets.push(set);
  }
  return sets;
}

/** No mailbox is this large: a set that claims to be would only exhaust memory. */
const MOST_UIDS = 20_000_000;

/** In the order written, which matters in COPYUID. Null for what is not a set of plain UIDs. */
export function unpackUids(set: string): number[] | null {
  const uids: number[] = [];
  for (const range of set ? set.split(",") : []) {
    if (!/^\d{1,10}(:\d{1,10})?$/.test(range)) return null;
    const [a = 0, b = a] = range.split(":").map(Number);
    if (uids.length + Math.abs(b - a) > MOST_UIDS) return null;
    for (let uid = Math.min(a, b); uid <= Math.max(a, b); uid++) uids.push(uid);
  }
  return uids;
}
