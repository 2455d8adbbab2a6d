import { expect, test, vi } from "vitest";
import { appFixture } from "../../../test/support/app-fixture.ts";
import { DAY } from "../../../test/support/messages.ts";
import { serverFixture } from "../../../test/support/server-fixture.ts";
import { dovecotWorld } from "../../../test/worlds/dovecot.ts";
import { Failure } from "../../failure.ts";

const NOTE = { recipients: ["a@example.net"], bcc: ["b@example.net"], subject: "Note", body: "It's the text" };
const account = { mode: "ask" };

test("held mail outlives each failure that sent nothing, and goes once", async () => {
  const { app, call, world, delivered, subjects } = await appFixture({ account });
  const { approval_id: id } = (await call("send_email", NOTE)).delivery;
  for (const fault of ["cut-before-dot", "refuse-sender", "refuse-data"]) {
    world.smtp.failNext(fault);
    const { delivery, failure } = await app.outbox.approve(id);
    expect([delivery.status, failure.message]).toEqual(["failed", expect.stringContaining("stays held")]);
    expect(await app.outbox.held()).toMatchObject([{ id, warnings: [expect.stringContaining("last attempt failed")] }]);
  }
  expect((await app.outbox.approve(id)).delivery).toMatchObject({ status: "sent", sent_copy: "succeeded" });
  expect([(await delivered()).length, await subjects("Sent"), app.state.sends.bytesOf(id)]).toEqual([
    1,
    ["Note"],
    undefined,
  ]);
});

test("held mail that expires goes to Drafts once, and mail that is rejected is gone", async () => {
  const { app, call, after, another, stored } = await appFixture({ account });
  await call("send_email", NOTE);
  const rejected = (await call("send_email", { ...NOTE, subject: "No" })).delivery.approval_id;
  app.outbox.reject(rejected);
  await after(DAY, app, another());
  await after(DAY);
  expect(await stored("Drafts")).toMatchObject([{ subject: "Note", text: NOTE.body, bcc: NOTE.bcc }]);
  expect(app.state.sends.bytesOf(rejected)).toBeUndefined();
  expect((await call("get_activity")).activity.find(({ status }) => status === "expired").result).toMatch(
    /is in Drafts/,
  );
});

test.each([
  ["cut-after-dot", "unknown", /may have been sent/],
  ["refuse-data", "failed", /was not sent/],
])("after %s the text can be had back as a draft", async (fault, status, told) => {
  const { call, world, stored } = await appFixture();
  world.smtp.failNext(fault);
  await call("send_email", NOTE).catch(() => {});
  const [entry] = (await call("get_activity")).activity;
  expect([entry.status, await stored("Drafts")]).toEqual([status, []]);
  expect((await call("undo", { undo_id: entry.undo_id })).result).toMatch(told);
  await expect(call("undo", { undo_id: entry.undo_id })).rejects.toThrow(/is in Drafts/);
  expect(await stored("Drafts")).toMatchObject([{ text: NOTE.body }]);
});

test("keeping a held draft as a draft makes no second one", async () => {
  const { app, call, subjects } = await appFixture({ account });
  const { draft_id } = await call("create_draft", { to: "a@example.net", subject: "Note", body: "Text" });
  const { delivery } = await call("send_draft", { draft_id, confirm: true });
  expect((await app.outbox.keepAsDraft(delivery.approval_id)).draftId).toBe(draft_id);
  expect(await subjects("Drafts")).toEqual(["Note"]);
});

test.each([false, true])(
  "a Sent copy is filed once after a restart (the lost append had worked: %s)",
  async (worked) => {
    const { app, call, after, another, subjects } = await appFixture({ world: dovecotWorld });
    const [{ reader }] = await app.accounts();
    const append = reader.append.bind(reader);
    vi.spyOn(reader, "append").mockImplementation(async (...args) => {
      if (worked) await append(...args);
      throw new Failure("timeout", "No answer", "Try again");
    });
    const { delivery, warnings } = await call("send_email", NOTE);
    expect([delivery.sent_copy, warnings.at(-1)]).toEqual(["unknown", expect.stringContaining("copy is kept")]);
    await after(10_000, another(), another());
    expect(await subjects("Sent")).toEqual(["Note"]);
    expect((await call("get_activity")).activity[0].delivery.sent_copy).toBe("succeeded");
    expect(app.state.sends.recent(0, 1)[0].kept).toBe(0);
  },
);

test("the duplicate guard knows a retry that reads the same, and passes one that does not", async () => {
  const { call, delivered } = await appFixture();
  const body = `It's "fine" - see you at 1.5...\nBye`;
  await call("send_email", { ...NOTE, body });
  const retries = [body.replace("\n", " \n"), body.replace("'", "’"), "It’s “fine”—see\u00a0you at 1.5…\n\nBye\u200b"];
  for (const retry of retries)
    await expect(call("send_email", { ...NOTE, body: retry })).rejects.toThrow(/^duplicate_send/);
  await call("send_email", { ...NOTE, body: body.replace("1.5", "15") });
  expect(await delivered()).toHaveLength(2);
});

test("SIGHUP lets a send finish and be filed", async () => {
  const { raw, world, pid, stored, client } = await serverFixture();
  const ended = new Promise((resolve) => (client.onclose = resolve));
  const { received } = world.smtp;
  received.push = (message) => process.kill(pid, "SIGHUP") && Array.prototype.push.call(received, message);
  await raw("send_email", NOTE).catch(() => {});
  await ended;
  expect(await stored("Sent")).toHaveLength(1);
});

test("a send is answered while a slow provider still files it, and closing waits for the copy", async () => {
  const { app, call, subjects } = await appFixture();
  const [{ reader }] = await app.accounts();
  const append = reader.append.bind(reader);
  let answer;
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  vi.spyOn(reader, "append").mockImplementation(async (...args) => {
    vi.advanceTimersByTime(20_000);
    await new Promise((resolve) => (answer = resolve));
    return append(...args);
  });
  const sending = call("send_email", NOTE);
  let result;
  sending.then((value) => (result = value));
  await vi.waitFor(() => expect(result).toBeDefined(), 10_000).finally(() => setImmediate(answer));
  expect(result).toMatchObject({
    delivery: { status: "sent", sent_copy: "unknown" },
    warnings: [expect.stringContaining("still being filed")],
  });
  await app.outbox.drain();
  expect(app.state.sends.recent(0, 1)[0].kept).toBe(0);
  expect(await subjects("Sent")).toEqual(["Note"]);
});

test("the duplicate guard knows a retry with other bullets, emphasis or a last full stop", async () => {
  const { call, delivered } = await appFixture();
  const body = "Bring:\n- the key\n- 2*3 m of hose\nBye";
  await call("send_email", { ...NOTE, body });
  const bodies = [body.replaceAll("- ", "* "), body.replaceAll("- ", "• "), body.replace("key", "**key**"), `${body}.`];
  for (const retry of [...bodies.map((body) => ({ body })), { body, subject: "note." }])
    await expect(call("send_email", { ...NOTE, ...retry })).rejects.toThrow(/^duplicate_send/);
  for (const other of [body.replace("2*3", "23"), body.replace("key", "KEY")])
    await call("send_email", { ...NOTE, body: other });
  expect(await delivered()).toHaveLength(3);
});
