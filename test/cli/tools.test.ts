import { stringify } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { atTerminal, postwright } from "../support/cli.ts";
import { emptyHome } from "../support/home.ts";
import { dovecotWorld } from "../worlds/dovecot.ts";

async function mailbox(settings = {}) {
  const world = await dovecotWorld();
  onTestFinished(() => world.stop());
  const home = emptyHome();
  home.write(
    "config.toml",
    stringify({ attachment_dirs: ["~"], accounts: { work: { ...world.account, ...settings } } }),
  );
  const send = (subject, ...flags) =>
    postwright(home, ["send-email", "--recipients", "a@example.org", "--subject", subject, "--body", "-", ...flags], {
      input: "From standard input.",
    });
  return { world, home, send };
}

test("--demo works before and after the command, and a pipe gets JSON", async () => {
  const home = emptyHome();
  const before = await postwright(home, ["--demo", "list-emails-metadata", "--page-size", "3"]);
  const after = await postwright(home, ["list_emails_metadata", "--page_size=3", "--demo", "--json"]);
  expect(before.json().emails).toHaveLength(3);
  expect(after.json().emails.map(({ email_id }) => email_id)).toEqual(
    before.json().emails.map(({ email_id }) => email_id),
  );
  expect(await postwright(home, ["list-mailboxes", "--demo"], { read: false })).toMatchObject({
    status: 0,
    stderr: "",
  });
});

test("a search's words need no flag, and it works before any sync", async () => {
  const { emails } = (await postwright(emptyHome(), ["search-emails", "from:dana", "launch", "--demo"])).json();
  expect(new Set(emails.map(({ sender }) => sender))).toEqual(
    new Set(["Dana Whitfield <dana@harborbooks.example.com>"]),
  );
});

test("without an account a tool says how to add one, on stderr and in JSON", async () => {
  const { status, stderr, json } = await postwright(emptyHome(), ["list-mailboxes", "--json"]);
  expect([status, json().error.code]).toEqual([3, "no_account"]);
  expect(stderr).toContain("postwright setup");
});

test("a terminal gets a table and text in colour, and none of the mail's control characters", async () => {
  const { world, home } = await mailbox();
  const nasty = "\u001b]0;title\u0007\u009b2J\u202egpj.exe";
  const encoded = `=?utf-8?b?${Buffer.from(`Hello ${nasty}`).toString("base64")}?=`;
  await world.deliver(
    "INBOX",
    `From: a@example.org\r\nSubject: ${encoded}\r\nContent-Type: text/plain; charset=utf-8\r\n\r\nBody ${nasty}`,
  );
  const table = await atTerminal(home, ["list-emails-metadata"]).ended();
  const text = await atTerminal(home, ["get-emails-content", "1"], { NO_COLOR: "1" }).ended();
  const json = await atTerminal(home, ["get-emails-content", "1", "--json"]).ended();

  expect(table.screen).toMatch(/^ID +DATE +FROM +SUBJECT\n\w+ +• .*a@example.org +Hello/);
  expect(table.raw).toContain("\u001b[1m");
  expect(text.raw).toContain("  Body ");
  expect(JSON.parse(json.raw).emails[0].subject).toContain("Hello");
  const withoutColour = table.raw.replace(/\p{Cc}\[\d+m/gu, "");
  expect(withoutColour + text.raw + json.raw).not.toMatch(/[^\P{Cc}\r\n]|\p{Bidi_Control}/u);
  expect((await postwright(home, ["get-emails-content", "1,99"])).status).toBe(7);
});

test("the exit status tells a partial, an unknown and a failed send apart", async () => {
  const { world, send } = await mailbox();
  world.smtp.refuse("b@example.org");
  const partial = await send("one", "--cc", "b@example.org");
  world.smtp.failNext("cut-after-dot");
  const unknown = await send("two");
  world.smtp.failNext("refuse-data");
  const failed = await send("three");
  expect([partial, unknown, failed].map(({ status, json }) => [status, json().delivery.status])).toEqual([
    [7, "partial"],
    [8, "unknown"],
    [1, "failed"],
  ]);
});

test("held mail leaves only after a yes at a terminal that showed all of it", async () => {
  const { world, home, send } = await mailbox({ mode: "ask" });
  home.write("plan, final.txt", "secret plan");
  const held = await send("Plans", "--bcc", "hidden@example.org", "--attachments", "plan, final.txt");
  const id = held.json().delivery.approval_id;
  expect(held.status).toBe(9);
  expect(await postwright(home, ["approve", id], { input: "y\n" })).toMatchObject({ status: 6 });

  const declining = atTerminal(home, ["approve"]);
  await declining.answer("[y/N]", "\r");
  const { status, screen } = await declining.ended();
  expect([status, await world.delivered()]).toEqual([9, []]);
  for (const shown of ["Bcc: hidden@example.org", "plan, final.txt", "From standard input."])
    expect(screen).toContain(shown);

  const approving = atTerminal(home, ["approve", id]);
  await approving.answer("[y/N]", "y\r");
  expect(await approving.ended()).toMatchObject({ status: 0, screen: expect.stringContaining("Delivery: sent") });
  expect(await world.delivered()).toMatchObject([{ recipients: ["a@example.org", "hidden@example.org"] }]);
});

test("rejected mail can no longer be approved", async () => {
  const { world, home, send } = await mailbox({ mode: "ask" });
  const id = (await send("Plans")).json().delivery.approval_id;
  expect(await postwright(home, ["reject", id])).toMatchObject({ status: 0 });
  expect(await atTerminal(home, ["approve", id]).ended()).toMatchObject({ status: 5 });
  expect(await world.delivered()).toEqual([]);
});
