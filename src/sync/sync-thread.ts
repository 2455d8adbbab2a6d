import { Worker } from "node:worker_threads";
import type { AccountConfig } from "../config/config.ts";
import type { FailureCode } from "../failure.ts";
import { packageFile } from "../package.ts";

export interface SyncThreadOptions {
  dataDir: string;
  accounts: AccountConfig[];
  /** Catch up and end, instead of following the accounts. */
  once: boolean;
}

/** The accounts that failed. */
export type Report = { account: string; code: FailureCode; reason: string; next: string }[];

export interface SyncThread {
  /** Rejects if the thread dies. */
  report: Promise<Report>;
  stop(): Promise<void>;
}

/**
 * A thread ends itself, since terminating one that is inside the SQLite driver aborts the whole process. One that has
 * not done so by now is stuck in other work: no wait for a lock takes this long.
 */
const STUCK_MS = 30_000;

export function startSyncThread(options: SyncThreadOptions): SyncThread {
  const worker = new Worker(packageFile("dist/sync.worker.js"), {
    workerData: options,
    // More room means fewer collections. A server keeps its memory, while a command soon gives it back.
    resourceLimits: { maxYoungGenerationSizeMb: options.once ? 96 : 32, maxOldGenerationSizeMb: 1024 },
  });
  const report = new Promise<Report>((resolve, reject) => {
    worker.on("message", resolve).on("error", reject);
    worker.on("exit", () => reject(new Error("The sync ended before its work did")));
  });
  const ended = new Promise((resolve) => worker.once("exit", resolve));
  if (!options.once) worker.unref();
  return {
    report,
    async stop() {
      worker.ref();
      worker.postMessage("stop");
      const stuck = setTimeout(() => void worker.terminate(), STUCK_MS);
      await ended;
      clearTimeout(stuck);
    },
  };
}
