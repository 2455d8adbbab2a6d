import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { appFixture } from "../../../test/support/app-fixture.ts";
import { settableClock } from "../../../test/support/clock.ts";
import { emptyHome } from "../../../test/support/home.ts";
import { message } from "../../../test/support/messages.ts";
import { serverFixture } from "../../../test/support/server-fixture.ts";
import { listLater } from "./later.ts";

const HOUR = 3_600_000;
const NOTE = { recipients: ["a@example.net"], subject: "Note", body: "Text" };
const LATER = { ...NOTE, send_at: "in 2 hours" };
const reasonsHeld = async (app) => (await app.outbox.held()).map(({ warnings }) => warnings[0]);

test("scheduled mail goes once among three processes, not early, and dated then", async () => {
  const { app, call, after, another, delivered, subjects } = await appFixture();
  const { delivery, undo_id, result } = await call("send_email", LATER);
  expect(delivery).toMatchObject({ status: "scheduled", undo_id });
  expect(result).toMatch(/scheduled for \w{3} \d{4}.*UTC.*Nothing is running/);
  expect((await listLater(app)).scheduled).toMatchObject([{ id: undo_id, subject: "Note" }]);
  await expect(call("send_email", NOTE)).rejects.toThrow(/already scheduled/);
  await after(2 * HOUR - 30_000);
  expect(await delivered()).toEqual([]);
  await after(60_000, app, another(), another());
  const [mail, ...more] = await delivered();
  expect([more, await subjects("Sent")]).toEqual([[], ["Note"]]);
  expect(Date.parse(mail.date) - Date.parse(delivery.send_at)).toBeGreaterThan(25_000);
  await expect(call("undo")).rejects.toThrow(/too late/);
});

test("scheduled mail that a backup of the state brings back is held, not sent again", async () => {
  const { call, after, another, delivered, sandbox } = await appFixture();
  await call("send_email", LATER);
  const backup = `${sandbox.data}-backup`;
  cpSync(sandbox.data, backup, { recursive: true });
  await after(2 * HOUR + 60_000);
  const restored = another(backup);
  await after(60_000, restored);
  expect(await delivered()).toHaveLength(1);
  expect(await reasonsHeld(restored)).toEqual([expect.stringMatching(/in Sent already/)]);
});

test.each([
  ["the data folder", () => true],
  ["the state file alone", (name) => name.startsWith("state.sqlite")],
])("after %s is restored, mail that was sent or cancelled is held, though Sent has no copy", async (_, isRestored) => {
  const { app, call, after, another, delivered, sandbox } = await appFixture({ account: { save_to_sent: false } });
  await call("send_email", LATER);
  const { undo_id } = await call("send_email", { ...LATER, subject: "Cancelled" });
  const backup = `${sandbox.data}-backup`;
  cpSync(sandbox.data, backup, { recursive: true });
  await call("undo", { undo_id });
  await after(2 * HOUR);
  await app.close();
  for (const name of readdirSync(backup).filter(isRestored)) {
    rmSync(join(sandbox.data, name), { recursive: true, force: true });
    cpSync(join(backup, name), join(sandbox.data, name), { recursive: true });
  }
  const restored = another();
  await after(60_000, restored);
  expect(await delivered()).toHaveLength(1);
  expect(await reasonsHeld(restored)).toEqual(Array(2).fill(expect.stringMatching(/restored or copied/)));
  await restored.outbox.approve(undo_id);
  expect(await delivered()).toHaveLength(2);
});

test("the overview says beforehand what a restore will hold", async () => {
  const { call, sandbox } = await appFixture();
  const { undo_id } = await call("send_email", LATER);
  expect((await call("get_overview")).warnings.join()).not.toContain(undo_id);
  rmSync(join(sandbox.data, "scheduled"), { recursive: true });
  expect((await call("get_overview")).warnings.join()).toContain(`(${undo_id}) will be held`);
});

test("a state file from a backup sends what has waited all along", async () => {
  const { app, call, after, another, delivered, sandbox } = await appFixture();
  await call("send_email", LATER);
  await app.close();
  const [state, backup] = ["state.sqlite", "backup"].map((name) => join(sandbox.data, name));
  cpSync(state, backup);
  rmSync(state);
  cpSync(backup, state);
  await after(2 * HOUR, another());
  expect(await delivered()).toHaveLength(1);
});

test("undo cancels it and leaves a draft that can be sent", async () => {
  const { call, after, delivered, subjects } = await appFixture();
  await call("send_email", LATER);
  const { draft_id } = await call("undo");
  await after(2 * HOUR);
  expect([await delivered(), await subjects("Drafts")]).toEqual([[], ["Note"]]);
  expect((await call("send_draft", { draft_id, confirm: true })).delivery.status).toBe("sent");
});

test("in ask mode text and time are approved together, beforehand", async () => {
  const { app, call, after, delivered } = await appFixture({ account: { mode: "ask" } });
  const { delivery, result, warnings } = await call("send_email", LATER);
  expect(`${result} ${warnings}`).toMatch(/held.*Its time is .* UTC.*Nothing is running/);
  await call("send_email", { ...LATER, subject: "Never approved" });
  expect((await app.outbox.show(delivery.approval_id)).sendAt - Date.parse(delivery.send_at)).toBeLessThan(1_000);
  expect((await app.outbox.approve(delivery.approval_id)).delivery.status).toBe("scheduled");
  expect(await delivered()).toEqual([]);
  await after(2 * HOUR);
  expect(await delivered()).toMatchObject([{ subject: "Note" }]);
});

test.each([
  [{ mode: "ask" }, 2, /nobody has approved/],
  [{ mode: "draft" }, 2, /draft mode/],
  [{ allowed_recipients: ["*@example.org"] }, 2, /may not write to/],
  [{ max_sends_per_hour: 0 }, 2, /limit of 0/],
  [{}, 3.1, /over an hour late/],
])("with %j, after %d hours it is held", async (keys, hours, reason) => {
  const { call, after, restartWith, delivered } = await appFixture();
  await call("send_email", LATER);
  const app = restartWith(keys);
  await after(hours * HOUR, app);
  expect([await delivered(), await reasonsHeld(app)]).toEqual([[], [expect.stringMatching(reason)]]);
});

test("an answer in its thread holds it; earlier mail, an auto-reply and a fellow scheduled reply do not", async () => {
  const { app, call, after, receive, world, delivered } = await appFixture();
  const [quiet, busy] = [
    await receive({ id: "<q@x>", subject: "Quiet" }),
    await receive({ id: "<b@x>", subject: "Busy" }),
  ];
  await receive({ parents: ["<q@x>"], subject: "Earlier" });
  for (const [message_id, body] of [
    [quiet, "One"],
    [quiet, "Two"],
    [busy, "Three"],
  ]) {
    await call("reply_email", { message_id, body, confirm: true, send_at: "in 2h" });
  }
  await world.deliver("INBOX", message({ parents: ["<q@x>"], headers: { "Auto-Submitted": "auto-replied" } }));
  await world.deliver("Archive", message({ parents: ["<b@x>"] }));
  await after(2 * HOUR);
  expect((await delivered()).map(({ subject }) => subject)).toEqual(["Re: Quiet", "Re: Quiet"]);
  expect(await reasonsHeld(app)).toEqual([expect.stringMatching(/Ada Lang.*has written in its thread/)]);
  expect((await app.outbox.approve((await app.outbox.held())[0].id)).delivery.status).toBe("sent");
});

test("an answer that allowed_senders hides holds it too, and is not named", async () => {
  const { app, call, after, receive, world } = await appFixture({ account: { allowed_senders: ["ada@example.com"] } });
  await call("reply_email", { message_id: await receive({ id: "<q@x>" }), body: "Yes", confirm: true, send_at: "2h" });
  await world.deliver("INBOX", message({ parents: ["<q@x>"], from: "bo@example.net" }));
  await after(2 * HOUR);
  expect(await reasonsHeld(app)).toEqual(["Someone has written in its thread since it was scheduled."]);
});

test("mail that is held for being late also tells of an answer", async () => {
  const { app, call, after, receive, world } = await appFixture();
  await call("reply_email", { message_id: await receive({ id: "<q@x>" }), body: "Yes", confirm: true, send_at: "2h" });
  await world.deliver("INBOX", message({ parents: ["<q@x>"] }));
  await after(4 * HOUR);
  expect(await reasonsHeld(app)).toEqual([expect.stringMatching(/over an hour late.*has written in its thread/)]);
});

test("a passing failure is tried again, also when the clock is set back; a refusal for good is held", async () => {
  const { app, call, after, world, delivered } = await appFixture();
  await call("send_email", LATER);
  await call("send_email", { ...LATER, recipients: ["gone@example.net"] });
  world.smtp.refuse("gone@example.net");
  world.smtp.refuse("a@example.net", "451 Try later");
  await after(2.5 * HOUR);
  expect(await reasonsHeld(app)).toEqual([expect.stringContaining("550")]);
  world.smtp.refuse("a@example.net", null);
  await after(-0.25 * HOUR);
  expect(await delivered()).toHaveLength(1);
});

test("with undo_send_seconds every send waits, an approved one too", async () => {
  const { app, call, after, delivered } = await appFixture({ account: { mode: "ask", undo_send_seconds: 30 } });
  const { delivery } = await app.outbox.approve((await call("send_email", NOTE)).delivery.approval_id);
  await after(20_000);
  expect([delivery.status, await delivered()]).toEqual(["scheduled", []]);
  await after(10_000);
  expect(await delivered()).toHaveLength(1);
});

test("a server whose host hangs up does not strand what waits", async () => {
  const { call, close, delivered } = await serverFixture({ account: { undo_send_seconds: 1 } });
  expect((await call("send_email", NOTE)).delivery.status).toBe("scheduled");
  await close();
  await expect.poll(delivered, { timeout: 20_000 }).toHaveLength(1);
});

test("sends that wait out undo_send_seconds count towards the rate at once", async () => {
  const { call } = await appFixture({ account: { undo_send_seconds: 30, max_sends_per_hour: 1 } });
  await call("send_email", NOTE);
  await expect(call("send_email", { ...NOTE, subject: "More" })).rejects.toThrow(/^rate_limited/);
});

test("a scheduled draft that has been changed or deleted since is held, and one that has not goes", async () => {
  const { app, call, after, delivered, subjects } = await appFixture();
  const ids = [];
  for (const subject of ["Changed", "Deleted", "Same"]) {
    const { draft_id } = await call("create_draft", { to: "a@example.net", subject, body: "Text" });
    await call("send_draft", { draft_id, confirm: true, send_at: "in 2 hours" });
    ids.push(draft_id);
  }
  await call("update_draft", { draft_id: ids[0], body: "Better" });
  await call("delete_emails", { email_ids: [ids[1]] });
  await after(2 * HOUR);
  expect([await delivered(), await subjects("Drafts")]).toMatchObject([[{ subject: "Same" }], ["Changed"]]);
  expect(await reasonsHeld(app)).toEqual(ids.slice(0, 2).map((id) => expect.stringContaining(`Its draft ${id}`)));
});

test("the owner's own answer holds it too, though that waited out undo_send_seconds", async () => {
  const { app, call, after, receive, delivered } = await appFixture({ account: { undo_send_seconds: 5 } });
  const message_id = await receive();
  await call("reply_email", { message_id, body: "Later", confirm: true, send_at: "in 2h" });
  await call("reply_email", { message_id, body: "Now", confirm: true });
  await after(10_000);
  await after(2 * HOUR);
  expect([(await delivered()).length, await reasonsHeld(app)]).toEqual([1, [expect.stringMatching(/in its thread/)]]);
});

test("a scheduled send that ends unknown is not tried again, and the overview tells of it", async () => {
  const { call, after, world, delivered } = await appFixture();
  await call("send_email", LATER);
  world.smtp.failNext("cut-after-dot");
  await after(2 * HOUR);
  await after(600_000);
  expect(await delivered()).toHaveLength(1);
  expect((await call("get_overview")).warnings[0]).toMatch(/"Note", scheduled for .* may not have been sent/);
});

test("a process without the password leaves it to one that has it, and a refused password holds it", async () => {
  const { app, call, after, world, restartWith, delivered } = await appFixture();
  const signingIn = (keys) =>
    restartWith({ smtp: { ...world.account.smtp, password: undefined, password_env: undefined, ...keys } });
  await call("send_email", LATER);
  await after(2 * HOUR, signingIn({ password_env: "NOT_SET" }));
  await after(5_000);
  expect(await delivered()).toHaveLength(1);
  await call("send_email", { ...LATER, subject: "Other" });
  await after(2 * HOUR, signingIn({ password: "wrong" }));
  expect(await reasonsHeld(app)).toEqual([expect.stringContaining("refused the sign-in")]);
});

test("a prompt that is answered over an hour after the time that it named sends nothing", async () => {
  const clock = settableClock(emptyHome().path);
  const elicit = () => {
    clock.advance(3.5 * HOUR);
    return { action: "accept", content: { approve: true } };
  };
  const { call, delivered } = await serverFixture({ account: { mode: "ask" }, env: clock.env, elicit });
  const { delivery, warnings } = await call("send_email", LATER);
  expect([delivery.status, await delivered()]).toEqual(["held", []]);
  expect(warnings.at(-1)).toMatch(/time has passed/);
});
