import type { Config } from "../config/config.ts";
import { toFailure } from "../failure.ts";
import { log } from "../log.ts";
import { configOf } from "../messages/account.ts";
import { warmUp } from "../messages/offline/warm-up.ts";
import { type App, openApp } from "./app.ts";
import { stayForUndoSend } from "./later/stay.ts";
import { shrinkAtRest } from "./shrink-at-rest.ts";

/** Long enough for a host's handshake and its list of tools to go first. */
const SYNC_AFTER_MS = 500;
/** A synced inbox is checked without the sync, whose start would only slow the first call. */
const SYNC_AFTER_WARM_UP_MS = 1_000;
/** How soon the sync follows an edit to the config when no call comes. */
const CONFIG_POLL_MS = 5_000;

export interface Serving {
  /** Throws until the config has been usable once. From then on it is the same app, which follows the file. */
  app(): App;
  /** Opens the stores, the back ends and the first inbox before a call needs them. That call reports what fails. */
  prepare(): void;
  close(): Promise<void>;
}

/** The app behind a long-running door, with the index kept up to date and what is due done in the background. */
export function startServing(load: () => Config): Serving {
  let current: App | undefined;
  let synced: Config["accounts"] | undefined;
  let start: NodeJS.Timeout | undefined;
  let mayStart = false;
  let scheduling = false;
  let closed = false;
  const report = (error: unknown) => log(toFailure(error).message);

  async function syncInBackground(opened: App): Promise<void> {
    const { accounts: entries } = opened.config;
    if (closed || entries === synced || (!synced && entries.length === 0)) return;
    synced = entries;
    const accounts = await opened.accounts();
    if (!closed && synced === entries) opened.indexing.startBackground(accounts.map(configOf));
  }

  function startScheduler({ scheduler }: App): void {
    try {
      scheduler.start();
      scheduling = true;
    } catch (error) {
      report(error);
    }
  }

  function app(): App {
    current ??= openApp(load);
    // Not put off like the sync: the first call may promise something for later, and its host may hang up at once.
    if (!closed && current.config.accounts.length > 0) startScheduler(current);
    if (mayStart) syncInBackground(current).catch(report);
    return current;
  }

  function syncAfter(ms: number): void {
    clearTimeout(start);
    start = setTimeout(() => {
      mayStart = true;
      Promise.resolve().then(app).catch(report);
    }, ms);
  }

  async function prepare(): Promise<void> {
    const [first] = closed ? [] : await app().accounts();
    const warming = first && !closed && warmUp(first);
    if (warming) syncAfter(SYNC_AFTER_WARM_UP_MS);
    await warming;
  }

  syncAfter(SYNC_AFTER_MS);
  const poll = setInterval(() => {
    try {
      if (current) app();
    } catch {
      // The config is broken and has no last usable accounts, which each call reports.
    }
  }, CONFIG_POLL_MS).unref();
  const noteWork = shrinkAtRest();
  return {
    app() {
      noteWork();
      return app();
    },
    prepare: () => void prepare().catch(() => {}),
    async close() {
      closed = true;
      clearTimeout(start);
      clearInterval(poll);
      if (current && scheduling) await stayForUndoSend(current.scheduler, current.config).catch(report);
      await current?.close();
    },
  };
}
