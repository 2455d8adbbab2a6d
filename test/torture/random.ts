import { createHash } from "node:crypto";

/** Each choice draws from a stream named after its place, so that no change of timing can shift another choice. */
export function randomAt(...place: (string | number)[]) {
  let drawn = 0;
  const next = () => createHash("md5").update(`${place} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (limit: number) => Math.floor(next() * limit);
  return {
    below,
    chance: (probability: number) => next() < probability,
    pick: <T>(items: readonly T[]): T => items[below(items.length)],
    /** A key of the table, as likely as its value says. */
    weighted<K extends string>(weights: Record<K, number>): K {
      const entries = Object.entries(weights) as [K, number][];
      let left = next() * entries.reduce((sum, [, weight]) => sum + weight, 0);
      for (const [key, weight] of entries) {
        left -= weight;
        if (left < 0) return key;
      }
      return entries[0][0];
    },
  };
}

export type Random = ReturnType<typeof randomAt>;
