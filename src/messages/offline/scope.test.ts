import { expect, test } from "vitest";
import { withOneAgeEach } from "./scope.ts";

test("a call says once for each account that its index answered", () => {
  const stale = "Account work answered from its index, last synced 2 minutes ago, so newer mail is missing.";
  const behind = (name) => `Account ${name} answered from its index, which may be behind: timeout.`;
  const unfinished = "Account work answered from its unfinished index, so any mail may be missing: timeout.";
  expect(withOneAgeEach([stale, behind("work"), unfinished, unfinished, behind("home"), "More follow."])).toEqual([
    stale,
    unfinished,
    behind("home"),
    "More follow.",
  ]);
});
