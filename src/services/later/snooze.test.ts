import { expect, test } from "vitest";
import { appFixture } from "../../../test/support/app-fixture.ts";
import { DAY, message } from "../../../test/support/messages.ts";
import { dovecotWorld } from "../../../test/worlds/dovecot.ts";
import { gmailWorld } from "../../../test/worlds/gmail.ts";
import { graphWorld } from "../../../test/worlds/graph.ts";
import { listLater } from "./later.ts";

const until = "in 10 minutes";
const THEN = 10 * 60_000;
const returned = async (call, args = {}) => (await call("get_overview", args)).returned?.map(({ subject }) => subject);

test.each([
  ["Dovecot", dovecotWorld],
  ["Gmail", gmailWorld],
  ["Graph", graphWorld],
])("on %s snoozed mail comes back unread, unless the person has moved it", async (_, make) => {
  const { app, call, receive, world, after, another, stored, subjects } = await appFixture({ world: make });
  const email_ids = [
    await receive({ subject: "Back", flags: ["\\Seen"] }),
    await receive({ subject: "Moved", id: "<m@x>" }),
  ];
  expect(await call("snooze_emails", { email_ids, until })).toMatchObject({ changed: 2, result: /until .*UTC/ });
  expect([await subjects("INBOX"), await subjects("Snoozed")]).toEqual([[], ["Back", "Moved"]]);
  await world.move("<m@x>", "Snoozed", world.mailboxes.trash);
  await after(THEN, app, another());
  expect([await stored("INBOX"), await subjects("Snoozed")]).toMatchObject([[{ subject: "Back", flags: [] }], []]);
  expect([await returned(call), (await listLater(app)).snoozed]).toEqual([["Back"], []]);
});

test("snoozing again sets a new time, and undo brings it back as it was", async () => {
  const { app, call, receive, after, stored, subjects } = await appFixture();
  const email_ids = [await receive({ mailbox: "Archive", flags: ["\\Seen"] })];
  await call("snooze_emails", { email_ids, until });
  await call("snooze_emails", { email_ids, until: "in 2 days" });
  await after(DAY);
  expect([await subjects("Snoozed"), (await listLater(app)).snoozed.length]).toEqual([["Hello"], 1]);
  await call("undo");
  await after(2 * DAY);
  expect(await stored("Archive")).toMatchObject([{ flags: ["\\Seen"] }]);
});

test("a reminder fires only on sent mail that nobody has answered", async () => {
  const { call, receive, world, after, subjects } = await appFixture();
  const sent = (subject, id) => receive({ mailbox: "Sent", from: "me@example.org", flags: ["\\Seen"], subject, id });
  const email_ids = [await sent("Answered", "<a@x>"), await sent("Ignored", "<i@x>"), await receive()];
  const { changed, failed } = await call("snooze_emails", { email_ids, until, if_unanswered: true });
  expect([changed, failed.length]).toEqual([2, 1]);
  await world.deliver("Trash", message({ parents: ["<a@x>"] }));
  await world.deliver("INBOX", message({ parents: ["<i@x>"], headers: { "Auto-Submitted": "auto-replied" } }));
  await after(THEN);
  expect([await returned(call), await subjects("Sent")]).toEqual([["Ignored"], ["Answered", "Ignored"]]);
});

test("mail leads the overview from its time on, and a checkpoint tells of it once", async () => {
  const { call, receive, after } = await appFixture();
  const email_ids = [await receive()];
  await call("snooze_emails", { email_ids, until });
  const before = await call("get_overview");
  await after(THEN, { scheduler: { runDue() {} } });
  expect([before.returned, await returned(call)]).toEqual([undefined, ["Hello"]]);
  await after(0);
  await after(10);
  const { returned: news, checkpoint } = await call("get_overview", { checkpoint: before.checkpoint });
  expect([news.length, await returned(call, { checkpoint })]).toEqual([1, undefined]);
  await call("set_email_flags", { email_ids, operation: "add", flags: ["read"] });
  expect(await returned(call)).toBeUndefined();
});

test("where the provider keeps the name Snoozed to itself, another is taken", async () => {
  const { call, receive, world, after, subjects } = await appFixture({ world: dovecotWorld });
  world.relay.when(/^CREATE "?Snoozed"?$/, { refuse: "NO [CANNOT] Reserved name" }, { times: Infinity });
  await call("snooze_emails", { email_ids: [await receive()], until });
  expect(await subjects("Snoozed mail")).toEqual(["Hello"]);
  await after(THEN);
  expect(await subjects("INBOX")).toEqual(["Hello"]);
});

test("what allowed_senders hides still comes back, and a hidden reply stops a reminder", async () => {
  const { call, receive, world, after, restartWith, stored } = await appFixture();
  await call("snooze_emails", { email_ids: [await receive({ flags: ["\\Seen"] })], until });
  const sent = await receive({ mailbox: "Sent", from: "me@example.org", flags: ["\\Seen"], id: "<a@x>" });
  await call("snooze_emails", { email_ids: [sent], until, if_unanswered: true });
  await world.deliver("Archive", message({ parents: ["<a@x>"] }));
  const app = restartWith({ allowed_senders: ["boss@example.org"] });
  await after(THEN, app);
  expect([await stored("INBOX"), await stored("Sent")]).toMatchObject([[{ flags: [] }], [{ flags: ["\\Seen"] }]]);
  expect((await listLater(app)).snoozed).toEqual([]);
});

test("mail comes back though both mailboxes were renamed meanwhile", async () => {
  const { call, receive, after, subjects } = await appFixture({ world: dovecotWorld });
  await call("manage_mailbox", { operation: "create", mailbox: "Plans" });
  await call("snooze_emails", { email_ids: [await receive({ mailbox: "Plans" })], until });
  await call("manage_mailbox", { operation: "rename", mailbox: "Plans", new_name: "Trips" });
  await call("manage_mailbox", { operation: "rename", mailbox: "Snoozed", new_name: "Later" });
  await after(THEN);
  expect(await subjects("Trips")).toEqual(["Hello"]);
});

test("the activity finds what still waits behind newer entries, and offers no undo for what has come back", async () => {
  const { call, receive, after } = await appFixture();
  const send = await call("send_email", { recipients: "a@example.net", subject: "S", body: "T", send_at: "in 2 days" });
  const long = await call("snooze_emails", { email_ids: [await receive({ subject: "Long" })], until: "in 2 days" });
  await call("snooze_emails", { email_ids: [await receive()], until });
  await after(THEN);
  const undoable = async (args) => (await call("get_activity", args)).activity.flatMap(({ undo_id }) => undo_id ?? []);
  expect(await undoable({ waiting: true, limit: 2 })).toEqual([long.undo_id, send.undo_id]);
  expect(await undoable({})).toEqual([long.undo_id, send.undo_id]);
  expect((await call("get_activity", { limit: 1 })).warnings.join()).toMatch(/pass waiting/);
});

test("a snoozed message that cannot be found does not keep the others asleep", async () => {
  const { call, receive, world, after, subjects } = await appFixture({ world: dovecotWorld });
  const email_ids = [await receive({ subject: "Erased", id: "<e@x>" }), await receive({ subject: "Back" })];
  await call("snooze_emails", { email_ids, until });
  await world.remove("<e@x>", "Snoozed");
  world.relay.when(/^EXAMINE "?Archive/, { refuse: "NO Internal error" }, { times: Infinity });
  await after(THEN);
  expect(await subjects("INBOX")).toEqual(["Back"]);
});
