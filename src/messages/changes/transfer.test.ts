import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { message } from "../../../test/support/messages.ts";
import { createSandbox } from "../../../test/support/session.ts";
import { dovecotWorld } from "../../../test/worlds/dovecot.ts";
import { gmailWorld } from "../../../test/worlds/gmail.ts";
import { maildirWorld } from "../../../test/worlds/maildir.ts";
import { runAction } from "../../actions/action.ts";
import { ACTIONS } from "../../actions/all.ts";
import { parseConfig } from "../../config/load.ts";
import { openApp } from "../../services/app.ts";

let work, home;
let serial = 0;
beforeAll(async () => {
  [work, home] = [await dovecotWorld(), await dovecotWorld()];
});
afterAll(() => Promise.all([work.stop(), home.stop()]));

/** Two accounts, and a tagged message in the inbox of `work`. */
async function accounts(ofWork = {}, ofHome = {}, source = work) {
  const sandbox = createSandbox({
    work: { ...work.account, index: "off", ...ofWork },
    home: { ...home.account, index: "off", address: "me@home.example", ...ofHome },
  });
  const app = openApp(() => ({
    ...parseConfig(readFileSync(sandbox.config, "utf8"), sandbox.config),
    dataDir: sandbox.data,
  }));
  onTestFinished(() => app.close().then(sandbox.remove));
  const call = async (tool, args = {}) =>
    (
      await runAction(
        ACTIONS.find(({ name }) => name === tool),
        args,
        app,
      )
    ).data;
  const id = `<${++serial}@example.com>`;
  await source.deliver("INBOX", message({ id }), { flags: ["todo"] });
  const [{ email_id }] = (await call("get_emails_content", { email_ids: id, account: "work" })).emails;
  const copies = async (world, mailbox) => (await world.contents(mailbox)).filter(({ messageId }) => messageId === id);
  return {
    call,
    id,
    email_id,
    copies,
    move: () => call("move_emails", { email_ids: email_id, destination_account: "home", destination_mailbox: "INBOX" }),
    counts: async () => [(await copies(work, "INBOX")).length, (await copies(home, "INBOX")).length],
  };
}

test.each([
  [{ mode: "read" }, {}, /^not_allowed: Account work/],
  [{}, { mode: "read" }, /^not_allowed: Account home/],
  [{ allowed_recipients: ["*@example.org"] }, {}, /^recipient_not_allowed: .*me@home\.example/],
])("the settings %j and %j forbid it", async (ofWork, ofHome, refusal) => {
  const { move, counts } = await accounts(ofWork, ofHome);
  await expect(move()).rejects.toThrow(refusal);
  expect(await counts()).toEqual([1, 0]);
});

test("mail may return against the allowlist, with a tag that the other account refused", async () => {
  const { move, call, copies } = await accounts({}, { allowed_recipients: ["nobody@example.net"] });
  home.relay.when(/STORE .*todo/, { refuse: "NO No keywords" });
  expect((await move()).warnings).toEqual(["Account home did not keep the tag todo."]);
  await call("undo");
  expect(await copies(work, "INBOX")).toMatchObject([{ flags: ["todo"] }]);
});

test("an earlier change of the first account no longer reaches the message", async () => {
  const { move, call, email_id, copies } = await accounts();
  const { undo_id } = await call("set_email_flags", { email_ids: email_id, operation: "add", flags: ["read"] });
  await move();
  expect(await call("undo", { undo_id })).toMatchObject({ changed: 0, failed: [{ email_id }] });
  expect((await copies(home, "INBOX"))[0].flags.sort()).toEqual(["\\Seen", "todo"]);
});

test("a full destination leaves the original", async () => {
  const { move, counts } = await accounts();
  home.relay.when(/^APPEND/, { refuse: "NO [OVERQUOTA] Full" });
  expect([(await move()).changed, await counts()]).toEqual([0, [1, 0]]);
});

test("a copy that reads back differently is removed, and the original stays", async () => {
  const { move, counts } = await accounts();
  home.relay.when(/FETCH.*BODY\.PEEK\[\]/, { rewrite: (text) => text.replace(/\[\](<[\d.]+>)?/, "[]<0.200>") });
  expect([(await move()).changed, await counts()]).toEqual([0, [1, 0]]);
});

test("a move whose answer was lost is finished by the next, with one copy", async () => {
  const { move, counts } = await accounts();
  home.relay.when(/^APPEND/, { cut: "after" });
  expect([(await move()).result, await counts()]).toEqual([expect.stringContaining("unknown"), [1, 1]]);
  expect([(await move()).changed, await counts()]).toEqual([1, [0, 1]]);
});

test("an original that cannot be removed keeps its id, and the copy is taken back", async () => {
  const { move, counts, call, email_id } = await accounts();
  work.relay.when(/STORE .*Deleted/, { refuse: "NO Not now" });
  expect([(await move()).changed, await counts()]).toEqual([0, [1, 0]]);
  expect((await call("get_emails_content", { email_ids: email_id })).emails).toMatchObject([{ account: "work" }]);
});

test("a move that broke off at the removal is finished by the next, with one copy", async () => {
  const { move, counts } = await accounts();
  work.relay.when(/STORE .*Deleted/, { cut: "before" });
  expect([(await move()).failed[0].reason, await counts()]).toEqual([expect.stringContaining("no second"), [1, 1]]);
  expect([(await move()).changed, await counts()]).toEqual([1, [0, 1]]);
});

test("a call that moved only some can be repeated as it was", async () => {
  const [first, second] = [await accounts(), await accounts()];
  const { call, email_id, move } = first;
  const [other] = (await call("get_emails_content", { email_ids: second.id, account: "work" })).emails;
  await move();
  const args = { email_ids: [email_id, other.email_id], destination_account: "home" };
  await expect(call("move_emails", { ...args, destination_mailbox: "Archive" })).rejects.toThrow(/several accounts/);
  const { result } = await call("move_emails", { ...args, destination_mailbox: "INBOX" });
  expect([result, await second.counts()]).toEqual([expect.stringMatching(/^Moved 1 .* 1 message needed no/), [0, 1]]);
});

test("two accounts with one login are not moved between", async () => {
  const { move, counts } = await accounts({}, { imap: work.account.imap });
  await expect(move()).rejects.toThrow(/^invalid_argument: .*hold the same mail/);
  expect(await counts()).toEqual([1, 0]);
});

test("a message that Gmail already has under another label is never taken for a copy to take back", async () => {
  const gmail = await gmailWorld();
  onTestFinished(() => gmail.stop());
  const { move, copies } = await accounts({}, { imap: gmail.account.imap });
  await gmail.createMailbox("Kept");
  await gmail.deliver("Kept", (await copies(work, "INBOX"))[0].raw);
  onTestFinished(work.relay.intercept(({ verb }) => (/STORE|MOVE/.test(verb) ? { refuse: "NO Not now" } : undefined)));
  expect([(await move()).changed, (await copies(gmail, "Kept")).length]).toEqual([0, 1]);
});

test("one Gmail mailbox under two logins does not have its message put in Trash", async () => {
  const gmail = await gmailWorld();
  onTestFinished(() => gmail.stop());
  const { imap } = gmail.account;
  const { call, copies, id } = await accounts(
    { imap },
    { imap: { ...imap, host: "localhost" }, address: "me@example.org" },
    gmail,
  );
  await gmail.createMailbox("Kept");
  const { failed } = await call("move_emails", {
    email_ids: id,
    account: "work",
    destination_account: "home",
    destination_mailbox: "Kept",
  });
  expect([(await copies(gmail, gmail.mailboxes.trash)).length, (await copies(gmail, "INBOX")).length]).toEqual([0, 1]);
  expect(failed[0].reason).toMatch(/same mailbox/);
});

test("a file in binary encoding keeps its line feeds", async () => {
  const [from, to] = [await maildirWorld(), await maildirWorld()];
  onTestFinished(() => Promise.all([from.stop(), to.stop()]));
  const { call } = await accounts(
    { ...from.account, imap: undefined, smtp: undefined },
    { ...to.account, imap: undefined, smtp: undefined },
    from,
  );
  const raw =
    "Message-ID: <b@x.test>\r\nContent-Type: image/png\r\nContent-Transfer-Encoding: binary\r\n\r\nPNG\r\n\x1a\n.";
  await from.deliver("Archive", raw);
  await call("move_emails", {
    email_ids: "<b@x.test>",
    account: "work",
    destination_account: "home",
    destination_mailbox: "INBOX",
  });
  expect((await to.contents("INBOX")).map((each) => `${each.raw}`)).toEqual([raw]);
});
