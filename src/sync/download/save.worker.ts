// The thread behind `SaveThread`. It answers each job with whether it was saved, and ends at a null.
import { parentPort, workerData } from "node:worker_threads";
import { accountRow } from "../../store/index/accounts.ts";
import { IndexFile } from "../../store/index/file.ts";
import { SyncState } from "../../store/index/sync-state.ts";
import { openState } from "../../store/state/state.ts";
import { save } from "./save.ts";
import type { SaveJob } from "./save-thread.ts";

const state = openState(workerData);
const file = new IndexFile(workerData);
const { signal } = new AbortController();

function saved({ inode, key, mailbox, batch }: SaveJob): boolean {
  try {
    const db = file.current();
    const account = accountRow(db, key);
    const syncState = account && SyncState.find(db, account.id, mailbox.name);
    if (file.openedInode !== inode || syncState?.id !== mailbox.id) return false;
    // Every batch rewrites the same pages, which a longer log copies to the index less often.
    db.handle.exec("PRAGMA wal_autocheckpoint = 16000; PRAGMA journal_size_limit = 100000000");
    save({ key, db, state, signal }, syncState, batch);
    return true;
  } catch {
    return false;
  }
}

parentPort?.on("message", (job: SaveJob | null) => {
  if (job) return parentPort?.postMessage(saved(job));
  file.close();
  state.close();
  parentPort?.close();
});
