import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serviceDefinition } from "../../src/cli/service/definitions.ts";
import { whoWillRun } from "../../src/services/jobs.ts";
import { isPresent } from "../../src/store/presence.ts";
import { appFixture } from "../support/app-fixture.ts";
import { PROGRAM, postwright } from "../support/cli.ts";
import { settableClock } from "../support/clock.ts";
import { emptyHome } from "../support/home.ts";
import { serverFixture } from "../support/server-fixture.ts";

const NOTE = { recipients: ["bo@example.net"], subject: "Note", body: "Text" };
const soon = { timeout: 30_000, interval: 200 };
const ODD = "a b%h$HOME&<é";

test("the service does what a host scheduled before it quit, and results say that it runs", async () => {
  const { call, close, sandbox, delivered } = await serverFixture();
  const service = spawn(process.execPath, [PROGRAM, "service", "run"], { env: sandbox.env, stdio: "ignore" });
  onTestFinished(() => void service.kill("SIGKILL"));
  const said = async () => (await call("send_email", { ...NOTE, send_at: "in 2 days", send_again: true })).result;
  await expect.poll(said, soon).toContain("The background service does it");
  await call("send_email", { ...NOTE, subject: "Soon", send_at: "in 2s" });
  await close();
  await expect.poll(delivered, soon).toMatchObject([{ subject: "Soon" }]);
  service.kill("SIGTERM");
  expect(await once(service, "close")).toEqual([0, null]);
});

test("a process without the account is not promised, not relied on, and does not put its work off", async () => {
  const { app, call, world, sandbox, another, after, delivered } = await appFixture({
    account: { undo_send_seconds: 60 },
  });
  sandbox.configure({ home: world.account });
  const service = spawn(process.execPath, [PROGRAM, "service", "run"], { env: sandbox.env, stdio: "ignore" });
  onTestFinished(() => void service.kill("SIGKILL"));
  await expect.poll(() => isPresent(sandbox.data, "service"), soon).toBe(true);
  expect(whoWillRun(app)).toMatch(/does not have account work/);

  await call("send_email", NOTE);
  expect(another().scheduler.leave()).toEqual([]);
  app.scheduler.start();
  await after(60_000, another());
  expect(app.state.jobs.failing()).toEqual([]);
  await expect.poll(delivered, soon).toHaveLength(1);
  await call("send_email", { ...NOTE, subject: "Last" });
  expect(app.scheduler.leave()).toMatchObject([{ summary: { subject: "Last" } }]);
});

test("a server that its host kills for lingering leaves a process to send what waits", async () => {
  const clock = settableClock(emptyHome().path);
  const { call, close, pid, delivered, stored } = await serverFixture({
    account: { undo_send_seconds: 100 },
    env: clock.env,
  });
  await call("send_email", NOTE);
  // The official client hangs up, then sends SIGTERM, and then SIGKILL.
  await close();
  await expect.poll(() => spawnSync("kill", ["-0", `${pid}`]).status, soon).not.toBe(0);
  expect(await delivered()).toEqual([]);
  clock.advance(100_000);
  await expect.poll(() => stored("Sent"), soon).toHaveLength(1);
  expect(await delivered()).toHaveLength(1);
});

test("the launchd and Task Scheduler definitions keep odd paths as text", () => {
  const start = { command: `/${ODD}/node`, args: ["service", "run"], env: { POSTWRIGHT_DATA_DIR: ODD } };
  const escaped = "a b%h$HOME&#38;&#60;é";
  expect(serviceDefinition(start, "/data", "darwin").content).toContain(`<string>/${escaped}/node</string>`);
  expect(serviceDefinition(start, "/data", "win32").content.toString("utf16le")).toContain(
    `&#34;--env&#34; &#34;POSTWRIGHT_DATA_DIR=${escaped}&#34;`,
  );
});

test.runIf(spawnSync("systemd-analyze", ["--version"]).status === 0)("systemd finds no fault in the unit", () => {
  const home = emptyHome();
  const command = join(home.path, "a b%h é");
  symlinkSync(process.execPath, command);
  const start = { command, args: [ODD, "service", "run"], env: { POSTWRIGHT_DATA_DIR: `/${ODD}"` } };
  const verify = (content) =>
    spawnSync("systemd-analyze", ["--user", "verify", home.write("postwright.service", content)], {
      env: { PATH: process.env.PATH, HOME: home.path, XDG_RUNTIME_DIR: home.path },
      encoding: "utf8",
    });
  const { content } = serviceDefinition(start, home.data, "linux");
  expect(verify(content)).toMatchObject({ status: 0, stderr: "" });
  expect(verify(content.replace("%%h", "%h")).status).toBe(1);
});

test.runIf(process.platform === "linux")("install, status and remove, with a script in systemctl's place", async () => {
  const home = emptyHome();
  const script = (body) => chmodSync(home.write("bin/systemctl", `#!/bin/sh\n${body}\n`), 0o755);
  const env = { PATH: `${home.path}/bin:${process.env.PATH}` };
  const service = (operation) => postwright(home, ["service", operation, "--demo"], { env });
  const units = join(home.path, ".config/systemd/user");

  script("echo 'Failed to connect to bus' >&2; exit 1");
  expect((await service("install")).stderr).toMatch(/Failed to connect to bus.*postwright service run/);
  expect(readdirSync(units)).toEqual([]);

  script(`case $2 in
    enable) eval "exec $(sed -n 's/^ExecStart=//p' "${units}/$4")" >/dev/null 2>&1 & echo $! >~/pid;;
    disable) kill $(cat ~/pid) && rm ~/pid;;
  esac`);
  onTestFinished(() => {
    if (existsSync(join(home.path, "pid"))) execFileSync("kill", [home.read("pid").trim()]);
  });
  const installed = await service("install");
  expect(installed.stdout).toContain("Installed with systemd");
  expect(installed.stdout).not.toContain("does not have");
  await expect.poll(async () => (await service("status")).stdout, soon).toContain("systemd, and running");
  expect((await service("remove")).stdout).toContain("Removed the service");
  await expect.poll(async () => (await service("status")).stdout, soon).toContain("Not installed");

  // As under systemd, the service starts without the shell's variables.
  script(`case $2 in
    enable) eval "exec env -u POSTWRIGHT_ADDRESS $(sed -n 's/^ExecStart=//p' "${units}/$4")" >/dev/null 2>&1 & echo $! >~/pid;;
  esac`);
  const shell = { POSTWRIGHT_ADDRESS: "me@example.org", POSTWRIGHT_IMAP_HOST: "127.0.0.1", POSTWRIGHT_PASSWORD: "x" };
  const { stdout } = await postwright(home, ["service", "install"], { env: { ...env, ...shell } });
  expect(stdout).toContain("It does not have account me@example.org, which comes from your shell's variables");
  expect(stdout).toContain("does not have your shell's POSTWRIGHT_PASSWORD");
});
