import { readFileSync } from "node:fs";
import { onTestFinished, vi } from "vitest";
import { runAction } from "../../src/actions/action.ts";
import { ACTIONS } from "../../src/actions/all.ts";
import { parseConfig } from "../../src/config/load.ts";
import { Failure } from "../../src/failure.ts";
import { openApp } from "../../src/services/app.ts";
import { maildirWorld } from "../worlds/maildir.ts";
import { shorthands } from "./server-fixture.ts";
import { sandboxFor } from "./session.ts";

/** A world and the app on it in this process, where a test sets the clock and says when the scheduler runs. */
export async function appFixture({ world: make = maildirWorld, account = {} } = {}) {
  const world = await make();
  const table = { index: "off", ...account };
  const sandbox = sandboxFor(world, table);
  await world.signIn?.("work", sandbox.data);
  for (const [name, value] of Object.entries(world.env)) vi.stubEnv(name, value);
  const apps = [];
  onTestFinished(async () => {
    vi.useRealTimers();
    vi.unstubAllEnvs();
    await Promise.all(apps.map((each) => each.close()));
    await world.stop();
    sandbox.remove();
  });
  /** As another process, or this one after a restart, would have it. */
  function another(dataDir = sandbox.data) {
    const config = { ...parseConfig(readFileSync(sandbox.config, "utf8"), sandbox.config), dataDir };
    apps.push(openApp(() => config));
    return apps.at(-1);
  }
  const app = another();
  async function call(name, args = {}, on = app) {
    const action = ACTIONS.find((each) => each.name === name);
    const { data, extra } = await runAction(action, args, on);
    if (extra.failure) throw extra.failure;
    return action.output.parse(data);
  }
  const idOf = async (subject, mailbox) =>
    (await call("list_emails_metadata", { mailbox })).emails.find((email) => email.subject === subject)?.email_id;
  const rest = shorthands(world, { idOf });
  return {
    ...rest,
    app,
    world,
    sandbox,
    call,
    another,
    subjects: async (mailbox) => (await rest.stored(mailbox)).map(({ subject }) => subject).sort(),
    async breakSearchOf(broken) {
      const [{ reader }] = await app.accounts();
      const find = reader.find.bind(reader);
      vi.spyOn(reader, "find").mockImplementation((mailbox, ...rest) =>
        mailbox === broken
          ? Promise.reject(new Failure("provider_error", "damaged", "Repair it"))
          : find(mailbox, ...rest),
      );
    },
    restartWith(keys) {
      sandbox.configure({ work: { ...world.account, ...table, ...keys } });
      return another();
    },
    /** Moves the clock, and lets these apps do what is due, side by side. */
    async after(ms, ...some) {
      const now = Date.now() + ms;
      vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
      vi.setSystemTime(now);
      await Promise.all((some.length > 0 ? some : [app]).map(({ scheduler }) => scheduler.runDue()));
    },
  };
}
