// Syncs on a thread of its own, with its own connections, so that parsing and indexing never delay a call.
import { setMaxListeners } from "node:events";
import { parentPort, workerData } from "node:worker_threads";
import { connect } from "../accounts/connect/connect.ts";
import type { AccountConfig } from "../config/config.ts";
import { toFailure } from "../failure.ts";
import { IndexFile } from "../store/index/file.ts";
import { openState } from "../store/state/state.ts";
import { catchUp, follow } from "./account-sync.ts";
import { SaveThread } from "./download/save-thread.ts";
import type { Report, SyncThreadOptions } from "./sync-thread.ts";

/** How long the accounts get to sign out. Ending sooner loses nothing: a sync survives being killed. */
const GRACE_MS = 500;

const { dataDir, accounts, once } = workerData as SyncThreadOptions;
const stop = new AbortController();
setMaxListeners(0, stop.signal);
parentPort?.once("message", () => {
  stop.abort();
  setTimeout(() => end(), GRACE_MS);
});

const state = openState(dataDir);
const file = new IndexFile(dataDir);
const saveThread = new SaveThread(dataDir);

/** A first sync leaves a heap that V8 does not give back, so the thread ends and a fresh one follows on. */
const onBuilt = () => stop.abort();

async function sync(account: AccountConfig): Promise<Report> {
  const open = async () => {
    const { backend } = await connect(account, dataDir);
    return backend;
  };
  try {
    await (once ? catchUp : follow)({ account, file, state, saveThread, connect: open, signal: stop.signal, onBuilt });
    return [];
  } catch (error) {
    const { code, reason, next } = toFailure(error);
    return [{ account: account.name, code, reason, next }];
  }
}

/** In a thread, `process.exit` ends that thread and terminates those that it has started. */
async function end(report?: Report): Promise<void> {
  await saveThread.close();
  file.close();
  state.close();
  if (report) parentPort?.postMessage(report);
  process.exit();
}

await end((await Promise.all(accounts.map(sync))).flat());
