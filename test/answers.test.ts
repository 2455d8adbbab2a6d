// What a model reads, kept as files so that a change shows in review. `npm test -- test/answers -u` rewrites them.
import { afterAll, beforeAll, expect, test } from "vitest";
import { settableClock } from "./support/clock.ts";
import { createSandbox, type Session, startSession } from "./support/session.ts";

const NOW = Date.parse("2026-03-11T15:00:00Z");
const sandbox = createSandbox({});
let session: Session;
let launch: string;

beforeAll(async () => {
  const clock = settableClock(sandbox.home);
  clock.advance(NOW - Date.now());
  session = await startSession(sandbox, { args: ["--brief", "--demo"], env: { ...clock.env, TZ: "UTC" } });
  await session.indexed();
  const { emails } = await session.call("search_emails", { query: "from:dana subject:launch", sort: "date" });
  launch = emails[0].email_id;
});

afterAll(async () => {
  await session?.close();
  sandbox.remove();
});

/** Ids are random, and today's mail is dated by the running clock. The indentation is for people. */
const steady = (answer: string) =>
  `${JSON.stringify(JSON.parse(answer), null, 2)}\n`
    .replace(/("(?:\w+_id|checkpoint|next_cursor)": ")[^"]+/g, "$1ID")
    .replace(/\bm[\da-hjkmnp-tv-z]{11}\b/g, "ID")
    .replace(/<[a-z\d]+(?=\.\d+\.\d+@)/g, "<ID")
    .replace(/(\d{4}-\d\d-\d\d)T[\d:.]+Z/g, "$1")
    .replace(/\d\d:\d\d \+0000/g, "TIME");

/** What is said only while the index is catching up, or on a busy machine. */
const PASSING =
  /not indexed yet|answered from its (unfinished )?index|could not be (checked|looked for)|still being read/;

test.each([
  ["get_overview", () => ({})],
  ["list_mailboxes", () => ({})],
  ["list_emails_metadata", () => ({ page_size: 3 })],
  ["search_emails", () => ({ query: "harbor lanch", limit: 3 })],
  ["get_emails_content", () => ({ email_ids: [launch] })],
  ["get_thread", () => ({ email_id: launch })],
  ["find_contacts", () => ({ query: "dana" })],
  ["reply_email", () => ({ message_id: launch, body: "Confirmed.", reply_all: true })],
  ["send_email", () => ({ recipients: "marcus@exmaple.org", subject: "Budget", body: "See attached.", preview: true })],
  ["move_emails", () => ({ query: "is:newsletter", destination_mailbox: "@archive" })],
])("%s answers as recorded", async (tool, args) => {
  let answer = "";
  const ask = async () => {
    answer = (await session.raw(tool, args())).content[0].text;
    return answer;
  };
  await expect.poll(ask, { timeout: 50_000, interval: 250 }).not.toMatch(PASSING);
  await expect(steady(answer)).toMatchFileSnapshot(`fixtures/answers/${tool}.json`);
});
