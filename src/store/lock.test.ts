import { expect, test } from "vitest";
import { emptyHome } from "../../test/support/home.ts";
import { awaitingLockFor, tryLock } from "./lock.ts";

test("a wait for a lock ends with its reason, and the work is not done", async () => {
  const { data } = emptyHome();
  let runs = 0;
  const attempt = () => awaitingLockFor(data, "x", { waitMs: 30, busy: "It is taken" }, async () => ++runs);
  const release = tryLock(data, "x");
  await expect(attempt()).rejects.toThrow("timeout: It is taken");
  release();
  expect(await attempt()).toBe(1);
});
