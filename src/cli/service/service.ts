import { execFile } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { Config } from "../../config/config.ts";
import { Failure, messageOf } from "../../failure.ts";
import { log } from "../../log.ts";
import { timeWithZone } from "../../mail/time/future.ts";
import { countOf } from "../../messages/changes/gate.ts";
import { listLater } from "../../services/later/later.ts";
import { startServing } from "../../services/serving.ts";
import { isPresent, Presence } from "../../store/presence.ts";
import { printableLine } from "../../text/printable.ts";
import { currentConfig, withApp } from "../config.ts";
import { EXIT } from "../exit.ts";
import { launch } from "../hosts/register.ts";
import { print, toJson } from "../output/terminal.ts";
import { type ServiceDefinition, serviceDefinition } from "./definitions.ts";

export interface ServiceFlags {
  demo: boolean;
  json?: boolean;
  env?: string[];
  untilSent?: boolean;
}

const STARTS_WITHIN_MS = 10_000;
const FOLLOWS_CONFIG_MS = 5_000;

function definitionFor({ dataDir }: Config, demo: boolean): ServiceDefinition {
  const { args, ...start } = launch([]);
  return serviceDefinition({ ...start, args: [args[0] ?? "", "service", "run", ...(demo ? ["--demo"] : [])] }, dataDir);
}

const execute = ([program, ...args]: ServiceDefinition["start"][number]) =>
  promisify(execFile)(program, args, { timeout: 200_000 });

async function stop(definition: ServiceDefinition): Promise<void> {
  for (const command of definition.stop) await execute(command).catch(() => {});
}

async function install(config: Config, definition: ServiceDefinition): Promise<number> {
  if (config.accounts.length === 0)
    throw new Failure("no_account", "There is no account yet", "Run `postwright setup`");
  const { manager, file, content, logs, note } = definition;
  if (existsSync(file)) await stop(definition);
  mkdirSync(config.dataDir, { recursive: true, mode: 0o700 });
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, { mode: 0o644 });
  for (const command of definition.start) {
    await execute(command).catch((error) => {
      rmSync(file, { force: true });
      const cause = printableLine(String(error.stderr || messageOf(error)).trim());
      throw new Failure(
        "unsupported",
        `${manager} did not take the service (${cause})`,
        "Have something else keep `postwright service run` running",
      );
    });
  }
  const end = performance.now() + STARTS_WITHIN_MS;
  while (!isPresent(config.dataDir, "service") && performance.now() < end) await sleep(100);
  const running = isPresent(config.dataDir, "service");
  print(
    `Installed with ${manager} in ${file}.`,
    running ? "It is running." : `It has not started. See ${logs}.`,
    ...(note ? [note] : []),
  );
  const unknown = config.accounts.filter(({ key }) => running && !isPresent(config.dataDir, "service", key));
  if (unknown.length > 0)
    print(
      `It does not have account ${unknown.map(({ name }) => name).join(", ")}, which comes from your shell's variables: add it with \`postwright setup\`.`,
    );
  const variables = new Set(JSON.stringify(config.accounts).match(/(?<="variable":")[^"]+/g));
  if (variables.size > 0)
    print(
      `The service does not have your shell's ${[...variables].join(", ")}. Use the keychain or password_command instead.`,
    );
  return running ? EXIT.ok : EXIT.failed;
}

async function status(config: Config, { file, manager, logs }: ServiceDefinition, json?: boolean): Promise<number> {
  const [installed, running] = [existsSync(file), isPresent(config.dataDir, "service")];
  const { scheduled, snoozed, rules, problems } = await withApp(config, async (app) => ({
    ...(await listLater(app)),
    problems: [...new Set(app.state.jobs.failing().map(({ problem }) => problem))],
  }));
  const state = installed
    ? `Installed with ${manager}, and ${running ? "running" : `not running: see ${logs}`}.`
    : running
      ? "Running, though not installed."
      : "Not installed. `postwright service install` keeps Postwright running.";
  const lines = [
    ...scheduled.map(
      ({ id, sendAt, subject, recipients }) =>
        `${id}  ${timeWithZone(sendAt)}  send "${subject}" to ${recipients.join(", ")}`,
    ),
    ...snoozed.map(
      ({ id, until, reminder, messages }) =>
        `${id}  ${timeWithZone(until)}  ${reminder ? "remind of" : "bring back"} ${messages.length === 1 ? `"${messages[0]?.subject}"` : countOf(messages.length)}`,
    ),
    ...rules.map(({ id, query, effect }) => `${id}  rule  ${query}: ${effect}`),
  ];
  const waiting =
    lines.length > 0
      ? [...lines, "`postwright undo --undo-id ID` cancels one."]
      : ["Nothing is scheduled, snoozed or ruled."];
  if (json) print(toJson({ installed, running, manager, file, scheduled, snoozed, rules, problems }, 2));
  else print(...[state, ...waiting, ...problems.map((problem) => `To be tried again: ${problem}`)].map(printableLine));
  return EXIT.ok;
}

/** What the service manager starts: the scheduler and the sync, with no door. */
async function run({ demo }: ServiceFlags): Promise<void> {
  process.on("unhandledRejection", (error) => log(`Unexpected: ${messageOf(error)}`));
  const stopped = new Promise((resolve) =>
    process.on("SIGTERM", resolve).on("SIGHUP", resolve).once("SIGINT", resolve),
  );
  const serving = startServing(() => currentConfig(demo));
  try {
    const app = serving.app();
    const presence = new Presence(app.config.dataDir, "service");
    const announce = async () => presence.announce(app.config.accounts);
    await announce();
    // It also keeps the process alive. While the config cannot be read, the last accounts stand.
    const timer = setInterval(() => announce().catch(() => {}), FOLLOWS_CONFIG_MS);
    await stopped;
    clearInterval(timer);
    presence.withdraw();
  } finally {
    await serving.close();
  }
}

export async function service(operation: string, flags: ServiceFlags): Promise<unknown> {
  for (const [, name = "", value] of (flags.env ?? []).map((pair) => /^(POSTWRIGHT_\w+)=(.*)$/s.exec(pair) ?? [])) {
    if (name) process.env[name] = value;
  }
  if (flags.untilSent)
    return withApp(
      () => currentConfig(flags.demo),
      ({ scheduler }) => scheduler.seeOff(),
    );
  if (operation === "run") return run(flags);
  const config = currentConfig(flags.demo);
  const definition = definitionFor(config, flags.demo);
  if (operation === "install") return install(config, definition);
  if (operation === "status") return status(config, definition, flags.json);
  if (!existsSync(definition.file)) return print("The service is not installed.");
  await stop(definition);
  rmSync(definition.file);
  return print("Removed the service. What is scheduled stays, and is done while any Postwright process runs.");
}
