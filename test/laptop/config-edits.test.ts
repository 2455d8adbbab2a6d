import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { runAction } from "../../src/actions/action.ts";
import { ACTIONS } from "../../src/actions/all.ts";
import { loadConfig, parseConfig } from "../../src/config/load.ts";
import { Writer } from "../../src/messages/changes/writer.ts";
import { openApp } from "../../src/services/app.ts";
import { startServing } from "../../src/services/serving.ts";
import { serveUi } from "../../src/web/server.ts";
import { started } from "../index/index-fixture.ts";
import { enterEmptyHome } from "../support/home.ts";
import { serverFixture } from "../support/server-fixture.ts";
import { sandboxFor } from "../support/session.ts";
import { maildirWorld } from "../worlds/maildir.ts";

const letter = (subject) => ({ account: "work", recipients: ["ann@example.com"], subject, body: "Hello" });

test("a running server obeys each edit at once, and a broken file stops effects but not reading", async () => {
  const { call, error, sandbox, world, receive, delivered } = await serverFixture();
  const edit = (settings) => sandbox.configure({ work: { ...world.account, ...settings } });
  const id = await receive({ subject: "Boiler" });
  const flag = { email_ids: [id], operation: "add", flags: ["flagged"] };

  edit({ mode: "read" });
  expect(await error("send_email", letter("One"))).toMatch(/^not_allowed/);
  expect(await error("set_email_flags", flag)).toMatch(/^not_allowed/);
  edit({ allowed_recipients: ["*@example.net"] });
  expect(await error("send_email", letter("One"))).toMatch(/^recipient_not_allowed/);
  edit({ allowed_senders: ["*@example.net"] });
  expect((await call("list_emails_metadata")).total).toBe(0);
  edit({ mode: "ask" });
  expect((await call("send_email", letter("One"))).delivery.status).toBe("held");

  edit({});
  await call("list_accounts");
  appendFileSync(sandbox.config, "\nmode = read\n");
  const why = /^config_error: .*config is broken: .*line \d+: the value has no quotes/;
  expect(await error("send_email", letter("Two"))).toMatch(why);
  expect(await error("set_email_flags", flag)).toMatch(why);
  expect(await error("create_draft", { to: ["ann@example.com"], subject: "Two", body: "" })).toMatch(why);
  expect((await call("list_emails_metadata")).total).toBe(1);
  expect((await call("list_accounts")).warnings[0]).toMatch(why);
  expect(await delivered()).toEqual([]);

  sandbox.configure({ work: world.account, second: world.account });
  expect((await call("send_email", letter("Two"))).delivery.status).toBe("sent");
  const indexes = async () => (await call("list_accounts")).accounts.map(({ index }) => index.complete);
  await expect.poll(indexes, { timeout: 20_000 }).toEqual([true, true]);
});

test("a server outlives a slip in the first config that is written beside it", async () => {
  const home = enterEmptyHome();
  vi.useFakeTimers({ toFake: ["setInterval"] });
  const serving = startServing(loadConfig);
  onTestFinished(() => serving.close().finally(vi.useRealTimers));
  serving.app();
  home.write("config.toml", "mode = ask");
  await setImmediate();
  expect(() => vi.advanceTimersByTime(10_000)).not.toThrow();
  expect(serving.app).toThrow(/the value has no quotes/);
});

async function inProcess(settings) {
  const world = await started(maildirWorld());
  const sandbox = sandboxFor(world, settings);
  const read = () => parseConfig(readFileSync(sandbox.config, "utf8"), sandbox.config);
  const app = openApp(() => ({ ...read(), dataDir: sandbox.data }));
  onTestFinished(() => app.close().then(sandbox.remove));
  const action = (name) => ACTIONS.find((each) => each.name === name);
  return {
    world,
    sandbox,
    app,
    call: async (name, given) => (await runAction(action(name), given, app)).data,
    edit: (changed) => sandbox.configure({ work: { ...world.account, ...changed } }),
  };
}

test("the page cannot approve mail once the mode forbids sending, and the mail stays held", async () => {
  const { app, call, edit, world } = await inProcess({ mode: "ask" });
  const { approval_id } = (await call("send_email", letter("One"))).delivery;
  const page = await serveUi(() => app, { port: 0 });
  onTestFinished(page.close);
  const { origin, searchParams } = new URL(page.link());
  const headers = { authorization: `Bearer ${searchParams.get("token")}`, origin };
  const approve = () => fetch(`${origin}/api/held/${approval_id}/approve`, { method: "POST", headers });

  edit({ mode: "read" });
  expect(await (await approve()).text()).toContain("read mode");
  expect(await world.delivered()).toEqual([]);
  edit({ mode: "ask" });
  expect(await (await approve()).json()).toMatchObject({ ok: true });
});

test("work that began before an edit stops at its next step", async () => {
  const { app, edit } = await inProcess({});
  const writer = new Writer((await app.accounts())[0]);
  await writer.createMailbox("Before");
  edit({ mode: "read" });
  await expect(writer.createMailbox("After")).rejects.toThrow(/settings of account work were changed/);
});

test("a file URL is taken as models write it, or refused by name", async () => {
  const { call, sandbox } = await inProcess({});
  const attach = (url) => call("create_draft", { to: ["a@example.com"], subject: "S", body: "", attachments: [url] });
  writeFileSync(join(sandbox.documents, "100% #1?.txt"), "Text");
  for (const start of ["file://", "FILE://localhost", "file:"])
    for (const name of ["100% #1?.txt", "100%25%20%231%3F.txt"])
      expect((await attach(`${start}${sandbox.documents}/${name}`)).created).toBe(true);
  for (const url of ["file://host/a.txt", "file:///a%2Fb", "file:///a%00b", "file:///%ff", "file://[", "file://a b/c"])
    await expect(attach(url), url).rejects.toThrow(/^invalid_argument: .*Pass a plain path/);
});

test("a path is found in quotes, and by a name that only looks like the file's", async () => {
  const { call, sandbox } = await inProcess({});
  const attach = (path) => call("create_draft", { to: ["a@example.com"], subject: "S", body: "", attachments: [path] });
  for (const name of ["Screenshot at 1.05\u202fPM.png", "cafe\u0301.txt", "a\u00a0b", "a\u202fb", "m².txt"])
    writeFileSync(join(sandbox.documents, name), "Text");
  const shot = join(sandbox.documents, "Screenshot at 1.05 PM.png");
  for (const path of [shot, `"${shot}"`, ` '${shot}'\n`, "caf\u00e9.txt"])
    expect((await attach(path)).created, path).toBe(true);
  for (const path of ["a b", "m2.txt"]) await expect(attach(path), path).rejects.toThrow(/^not_found/);
});
