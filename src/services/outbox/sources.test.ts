import { expect, onTestFinished, test } from "vitest";
import { serverFixture } from "../../../test/support/server-fixture.ts";
import { maildirWorld } from "../../../test/worlds/maildir.ts";

const [INSIDE, OUTSIDE, HOME] = ["bo@example.org", "bo@example.net", "me@home.example"];

/** A message with a file in `work`, and a second account to write from. */
async function twoAccounts() {
  const fixture = await serverFixture();
  const home = await maildirWorld();
  onTestFinished(() => home.stop());
  const id = await fixture.receive({ from: INSIDE, files: [{ name: "a.txt", content: Buffer.from("figures") }] });
  const limit = (allowed_recipients, keys = {}) =>
    fixture.sandbox.configure({
      work: { ...fixture.world.account, allowed_recipients },
      home: { ...home.account, address: HOME, ...keys },
    });
  const forward = (to) => ({ email_id: id, from: HOME, recipients: [to] });
  return { ...fixture, id, home, limit, forward };
}

test("an account's allowed_recipients holds for its mail, whichever account passes it on", async () => {
  const { call, error, id, home, limit, forward } = await twoAccounts();
  limit(["*@example.org", HOME]);
  const note = { account: "home", subject: "Figures", body: "Here" };
  const { draft_id } = await call("create_draft", { ...note, to: [OUTSIDE] });
  for (const [tool, args] of [
    ["forward_email", forward(OUTSIDE)],
    ["forward_email", { ...forward(OUTSIDE), save_as_draft: true }],
    ["reply_email", { message_id: id, from: HOME, body: "Yes", bcc: [OUTSIDE], confirm: true }],
    ["send_email", { ...note, recipients: [OUTSIDE], attach_from: [id] }],
    ["create_draft", { ...note, to: [OUTSIDE], attach_from: [`${id}/a.txt`] }],
    ["save_to_mailbox", { ...note, recipients: [OUTSIDE], attach_from: [id] }],
    ["update_draft", { draft_id, attach_from: [id] }],
  ]) {
    expect(await error(tool, args), tool).toMatch(`account work, which may not write to ${OUTSIDE}`);
  }
  expect((await call("forward_email", { ...forward(OUTSIDE), preview: true })).warnings[0]).toMatch(/would be refused/);
  expect([await home.delivered(), (await home.contents("Drafts")).length]).toEqual([[], 1]);
  expect((await call("forward_email", forward(INSIDE))).delivery.status).toBe("sent");

  limit(["*@example.org"]);
  const again = { ...forward(INSIDE), body: "Again" };
  expect(await error("forward_email", again)).toMatch(/account home would keep a copy/);
  limit(["*@example.org"], { allowed_recipients: [INSIDE] });
  expect((await call("forward_email", again)).delivery.status).toBe("sent");
});
