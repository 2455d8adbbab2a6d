import { afterAll, expect, test, vi } from "vitest";
import { isoWithOffset, parseFuture, timeWithZone } from "./future.ts";

vi.stubEnv("TZ", "Europe/Berlin");
afterAll(() => vi.unstubAllEnvs());
/** The Friday before the clocks go forward. */
const NOW = Date.parse("2026-03-27T15:00:00+01:00");

test.each([
  ["in 2 hours", "2026-03-27T17:00:00+01:00"],
  ["90m", "2026-03-27T16:30:00+01:00"],
  ["Tomorrow", "2026-03-28T08:00:00+01:00"],
  ["tomorrow at 9:30pm", "2026-03-28T21:30:00+01:00"],
  ["9am", "2026-03-28T09:00:00+01:00"],
  ["next Monday 9:00", "2026-03-30T09:00:00+02:00"],
  ["next week", "2026-03-30T08:00:00+02:00"],
  ["tonight", "2026-03-27T18:00:00+01:00"],
  ["Monday afternoon", "2026-03-30T14:00:00+02:00"],
  ["this weekend", "2026-03-28T08:00:00+01:00"],
  ["noon", "2026-03-28T12:00:00+01:00"],
  ["fri", "2026-04-03T08:00:00+02:00"],
  ["2026-04-01", "2026-04-01T08:00:00+02:00"],
  ["2026-04-01T00:00", "2026-04-01T00:00:00+02:00"],
  ["in 2 days", "2026-03-29T15:00:00+02:00"],
  ["in 1 month", "2026-04-27T15:00:00+02:00"],
  ["in one hour and 30 minutes", "2026-03-27T16:30:00+01:00"],
  ["in 3 days at 9 a.m.", "2026-03-30T09:00:00+02:00"],
  ["9am sat", "2026-03-28T09:00:00+01:00"],
  ["tonight at 9", "2026-03-27T21:00:00+01:00"],
  ["this friday 17:00", "2026-03-27T17:00:00+01:00"],
  ["tuesday next week", "2026-03-31T08:00:00+02:00"],
  ["April 1st at 9", "2026-04-01T09:00:00+02:00"],
  ["5 Jan", "2027-01-05T08:00:00+01:00"],
  ["1.4.2026 9.30", "2026-04-01T09:30:00+02:00"],
  ["2026-03-29 02:30", "2026-03-29T03:30:00+02:00"],
  ["2026-10-25 02:30", "2026-10-25T02:30:00+02:00"],
  ["monday 9am EST", "2026-03-30T15:00:00+02:00"],
  ["monday 9am (ET)", "2026-03-30T15:00:00+02:00"],
  ["monday 9am (Europe/London)", "2026-03-30T10:00:00+02:00"],
  ["Friday 3 April", "2026-04-03T08:00:00+02:00"],
  ["tomorrow night at 11pm", "2026-03-28T23:00:00+01:00"],
  ["tomorrow noon Europe/London", "2026-03-28T13:00:00+01:00"],
  ["2026-04-01T09:00[Asia/Tokyo]", "2026-04-01T02:00:00+02:00"],
  ["2026-04-01T09:00:00.000Z", "2026-04-01T11:00:00+02:00"],
  ["2026-04-01T09:00:00-04:00", "2026-04-01T15:00:00+02:00"],
])("%s is %s", (typed, iso) => expect(isoWithOffset(parseFuture(typed, NOW))).toBe(iso));

test.each([
  ["2026-03-27T14:00", "in the past"],
  ["today", "means Fri 2026-03-27 08:00"],
  ["March 26", "in the past"],
  ["2062-01-01", "more than a year"],
  ["tomorrow at 3", "two ways"],
  ["tonight at 1", "two ways"],
  ["tomorrow night at 1am", "two ways"],
  ["monday 9am (my time)", "not a time"],
  ["01/04/2026", "two ways"],
  ["2026-04-01 09:00 IST", "not a time"],
  ["9am Mars/Base", "not a time"],
  ["soon", "not a time"],
  ["", "not a time"],
])("%j is refused", (typed, why) => {
  expect(() => parseFuture(typed, NOW)).toThrow(new RegExp(`^invalid_argument.*${why}.*"in 2 hours"`));
});

test("a time is told with its zone, in words that can be passed back", () => {
  expect(timeWithZone(NOW)).toBe("Fri 2026-03-27 15:00 Europe/Berlin (UTC+01:00)");
  expect(parseFuture(timeWithZone(NOW), NOW)).toBe(NOW);
});
