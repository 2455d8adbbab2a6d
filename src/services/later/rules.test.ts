import { expect, test } from "vitest";
import { appFixture } from "../../../test/support/app-fixture.ts";
import { message } from "../../../test/support/messages.ts";
import { dovecotWorld } from "../../../test/worlds/dovecot.ts";

const RULE = { operation: "add", query: "subject:receipt", destination_mailbox: "@archive", flags: ["read"] };

test("a rule previews on past mail, files each new message once, and does not redo what was undone", async () => {
  const { app, call, receive, after, another, stored, subjects } = await appFixture();
  await receive({ subject: "Old receipt" });
  expect(await call("manage_rules", RULE)).toMatchObject({ matched: 1, sample: [{ subject: "Old receipt" }] });
  const { rule_id } = await call("manage_rules", { ...RULE, confirm: true });
  await receive({ subject: "New receipt" });
  await receive({ subject: "Letter" });
  await after(0, app, another());
  expect(await stored("Archive")).toMatchObject([{ subject: "New receipt", flags: ["\\Seen"] }]);
  expect((await call("manage_rules", { operation: "list" })).rules).toMatchObject([{ rule_id, filed: 1 }]);

  const [move] = (await call("get_activity")).activity;
  expect(move.result).toContain(rule_id);
  await call("undo", { undo_id: move.undo_id });
  await after(60_000, another());
  await call("manage_rules", { operation: "remove", rule_id });
  await receive({ subject: "Last receipt" });
  await after(60_000, another());
  expect(await subjects("INBOX")).toEqual(["Last receipt", "Letter", "New receipt", "Old receipt"]);
});

test.each(["ask", "draft"])("in %s mode a rule does nothing until a person approves it", async (mode) => {
  const { app, call, receive, after, subjects } = await appFixture({ account: { mode } });
  const { status, approval_id } = await call("manage_rules", { ...RULE, confirm: true });
  await receive({ subject: "First receipt" });
  await after(0);
  expect([status, await subjects("Archive")]).toEqual(["held", []]);
  expect((await app.outbox.show(approval_id)).request.lines).toContain("Action: mark as read, move to Archive");
  expect((await app.outbox.approve(approval_id)).delivery.status).toBe("done");
  await receive({ subject: "Second receipt" });
  await after(0);
  expect(await subjects("Archive")).toEqual(["Second receipt"]);
});

test("a rule without a query or an effect, or in read mode, is refused", async () => {
  const { call } = await appFixture({ account: { mode: "read" } });
  await expect(call("manage_rules", { ...RULE, query: " " })).rejects.toThrow(/needs a query/);
  await expect(call("manage_rules", { operation: "add", query: "x" })).rejects.toThrow(/do nothing/);
  await expect(call("manage_rules", { ...RULE, confirm: true })).rejects.toThrow(/read mode/);
});

test.each(["off", "full"])("with the index %s, mail that the person moves back stays", async (index) => {
  const { call, receive, world, after, another, subjects } = await appFixture({
    world: dovecotWorld,
    account: { index },
  });
  await call("manage_rules", { ...RULE, confirm: true });
  await receive({ subject: "Receipt", id: "<r@x>" });
  await after(0);
  expect(await subjects("Archive")).toEqual(["Receipt"]);
  await world.move("<r@x>", "Archive", "INBOX");
  await another().scheduler.catchUp();
  expect(await subjects("INBOX")).toEqual(["Receipt"]);
});

test("a later rule leaves alone what came before it, though nothing was running to see that mail", async () => {
  const { call, world, after, subjects } = await appFixture();
  await call("manage_rules", { ...RULE, confirm: true });
  for (const subject of ["Receipt", "Offer"]) await world.deliver("INBOX", message({ subject }));
  await after(3_600_000, { scheduler: { runDue() {} } });
  await call("manage_rules", { ...RULE, query: "subject:offer", confirm: true });
  await after(0);
  expect([await subjects("Archive"), await subjects("INBOX")]).toEqual([["Receipt"], ["Offer"]]);
});

test.each([
  ["from:shop.test", { from: "a@shop.test" }],
  ["is:bulk", { headers: { "List-Unsubscribe": "<mailto:a@shop.test>" } }],
  ["has:attachment filename:pdf", { files: [{ name: "a.pdf", content: "x" }] }],
  ['in:inbox "order shipped" -from:me', { text: "Your order shipped." }],
])("the rule %s files what its preview would show, and no more", async (query, fields) => {
  const { call, receive, after, subjects } = await appFixture({ world: dovecotWorld });
  await call("manage_rules", { ...RULE, query, confirm: true });
  await receive({ subject: "Yes", ...fields });
  await receive({ subject: "No" });
  await after(0);
  expect(await subjects("Archive")).toEqual(["Yes"]);
});

test("a rule is previewed on received mail only, and cannot be for another mailbox", async () => {
  const { call, receive } = await appFixture();
  for (const mailbox of ["Archive", "Sent", "Drafts"]) await receive({ subject: "Receipt", mailbox });
  expect(await call("manage_rules", RULE)).toMatchObject({ matched: 1, sample: [{ mailbox: "Archive" }] });
  await expect(call("manage_rules", { ...RULE, query: "in:sent receipt" })).rejects.toThrow(/only new inbox mail/);
});

test("a rule follows its renamed mailbox, and the overview tells when it cannot work", async () => {
  const { call, receive, after, subjects } = await appFixture({ world: dovecotWorld });
  for (const mailbox of ["Money", "Money/Bills", "Gone"])
    await call("manage_mailbox", { operation: "create", mailbox });
  await call("manage_rules", { ...RULE, destination_mailbox: "Money/Bills", confirm: true });
  await call("manage_rules", { ...RULE, query: "subject:offer", destination_mailbox: "Gone", confirm: true });
  await call("manage_mailbox", { operation: "rename", mailbox: "Money", new_name: "Cash" });
  await call("manage_mailbox", { operation: "delete", mailbox: "Gone" });
  for (const subject of ["Receipt", "Offer"]) await receive({ subject });
  await after(0);
  expect(await subjects("INBOX")).toEqual(["Offer"]);
  expect((await call("list_emails_metadata", { mailbox: "Cash/Bills" })).total).toBe(1);
  expect((await call("get_overview")).warnings.join()).toMatch(/Rules could not file 1 message yet .*"Gone"/);
});
