import fc from "fast-check";
import { expect, test } from "vitest";
import { ARGUMENT_BYTES } from "./syntax.ts";
import { ascending, packUids, uidSets, unpackUids } from "./uid-set.ts";

test("sets name exactly the UIDs given, each within a line and within the server's limit", () => {
  const uids = fc.array(fc.oneof(fc.integer({ min: 1, max: 500 }), fc.integer({ min: 1, max: 2 ** 32 - 1 })), {
    size: "xlarge",
  });
  fc.assert(
    fc.property(uids, fc.integer({ min: 1, max: 2000 }), (uids, most) => {
      const sets = uidSets(uids, most);
      expect(sets.flatMap(unpackUids)).toEqual(ascending(uids));
      expect(sets.filter((set) => set.length > ARGUMENT_BYTES || unpackUids(set).length > most)).toEqual([]);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test("runs are ranges, and what is not a set of UIDs is not read as one", () => {
  expect(packUids([5, 1, 2, 3, 3])).toBe("1:3,5");
  expect(["1:*", "1,,2", "1:4000000000"].map(unpackUids)).toEqual([null, null, null]);
});
