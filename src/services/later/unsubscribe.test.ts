import { expect, test, vi } from "vitest";
import { appFixture } from "../../../test/support/app-fixture.ts";
import { postOneClick } from "../../net/one-click.ts";

// The request itself is tested beside it. Here nothing is resolved or connected to.
vi.mock("../../net/one-click.ts", () => ({ postOneClick: vi.fn(async () => {}) }));

const signed = {
  "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
  "DKIM-Signature": "v=1; d=shop.test; h=from:list-unsubscribe:list-unsubscribe-post; b=abc",
  "Authentication-Results": "mx.example.org; dkim=pass header.d=shop.test",
};
const LISTS = [
  { from: "a@shop.test", headers: { ...signed, "List-Unsubscribe": "<https://shop.test/u?id=1>" } },
  { from: "b@club.test", headers: { "List-Unsubscribe": "<mailto:leave@club.test?subject=Stop%207&cc=x@y.test>" } },
  { from: "c@blog.test", headers: { "List-Unsubscribe": "<https://blog.test/u>" } },
];

test("one approval covers a batch: one click, a mail through the outbox, and a link for the person", async () => {
  const { app, call, receive, delivered } = await appFixture({ account: { mode: "ask", signature: "Me" } });
  for (const [i, list] of LISTS.entries()) await receive({ ...list, subject: `Issue ${i}` });
  const query = "is:bulk";
  await expect(call("unsubscribe", { query, confirm: true })).rejects.toThrow(/^preview_required/);
  expect((await call("unsubscribe", { query })).lists).toMatchObject([
    { method: "one-click", link: undefined },
    { method: "mailto" },
    { method: "link", link: "https://blog.test/u" },
  ]);
  const { approval_id } = await call("unsubscribe", { query, confirm: true });
  expect([postOneClick.mock.calls, await delivered()]).toEqual([[], []]);
  expect((await app.outbox.approve(approval_id)).delivery.note).toMatch(/requested from a@shop.test, b@club.test/);
  expect(postOneClick.mock.calls).toEqual([["https://shop.test/u?id=1"]]);
  expect(await delivered()).toMatchObject([
    { recipients: ["leave@club.test"], subject: "Stop 7", text: "unsubscribe" },
  ]);

  await receive({ ...LISTS[0], subject: "Again", received: new Date(Date.now() + 60_000) });
  expect((await call("unsubscribe", { query })).lists).toMatchObject([
    { messages_since: 1 },
    { messages_since: 0 },
    {},
  ]);
});

test.each([
  [{ mode: "draft" }, /counts as sending/],
  [{ allowed_recipients: ["*@example.net"] }, /may not write to leave@club.test/],
])("with %j nothing leaves", async (account, told) => {
  const { call, receive, delivered } = await appFixture({ account });
  const email_ids = [await receive(LISTS[account.mode ? 0 : 1])];
  expect(await call("unsubscribe", { email_ids, confirm: true }).then(({ result }) => result, String)).toMatch(told);
  expect(await delivered()).toEqual([]);
});

test("a list counts as asked once its mail has gone, and not if that was cancelled or refused", async () => {
  const { app, call, receive, after, world, delivered } = await appFixture({ account: { undo_send_seconds: 30 } });
  const email_ids = [await receive(LISTS[1])];
  const ask = async (confirm) => (await call("unsubscribe", { email_ids, confirm })).lists[0];
  const { status, undo_id } = await ask(true);
  await call("undo", { undo_id });
  expect([status, (await ask(false)).requested_before]).toEqual(["scheduled", undefined]);

  world.smtp.refuse("leave@club.test");
  await ask(true);
  await after(30_000);
  app.outbox.reject((await app.outbox.held())[0].id);
  expect((await ask(false)).requested_before).toBeUndefined();

  world.smtp.refuse("leave@club.test", null);
  await ask(true);
  await after(30_000);
  expect(await ask(true)).toMatchObject({ requested_before: expect.any(String), messages_since: 0 });
  await after(30_000);
  expect(await delivered()).toHaveLength(1);
});
