import type { AccountConfig, Config } from "../accounts/config.ts";
import type { Backend } from "../backends/backend.ts";
import { Failure, messageOf } from "../failure.ts";
import { log } from "../log.ts";
import { setLevel } from "../store/index/accounts.ts";
import { IndexFile, isDamage } from "../store/index/file.ts";
import type { MailIndex } from "../store/index/mail-index.ts";
import { readIndex } from "../store/index/reader.ts";
import { statusOf } from "../store/index/status.ts";
import type { StateStore } from "../store/state/state.ts";
import { createMirror } from "./index-mirror.ts";
import type { Mirror } from "./mirror.ts";
import { type SyncThread, startSyncThread } from "./sync-thread.ts";

export interface Indexing {
  index: MailIndex;
  mirror(account: AccountConfig, backend: Backend): Mirror;
  /** Follows these accounts until `close`. It does not keep the process alive. */
  startBackground(accounts: AccountConfig[]): void;
  /** Syncs every account as far as it can, then throws the first failure, if there was one. */
  syncNow(
    accounts: AccountConfig[],
    onProgress: (progress: { account: string; done: number; total: number }) => void,
  ): Promise<void>;
  /** Removes an account's mail from the index, and stops its sync in every process. */
  forget(accountKey: string): void;
  close(): Promise<void>;
}

const PROGRESS_MS = 250;
const RESTART_MS = 10_000;

export function openIndexing({ dataDir }: Pick<Config, "dataDir">, state: StateStore): Indexing {
  const file = new IndexFile(dataDir, state);
  const closing = new AbortController();
  const threads = new Set<SyncThread>();
  const adopted = new Set<string>();

  function applyLevel(key: string, level: AccountConfig["index"]): void {
    try {
      if (file.exists()) file.use((db) => setLevel(db, key, level));
    } catch (error) {
      // A damaged index is gone by now, with all its text.
      if (!isDamage(error)) throw error;
    }
  }

  /** The process that started last has read the newest config, so each states its level once. */
  function adopt({ key, index }: AccountConfig): void {
    if (adopted.has(key)) return;
    adopted.add(key);
    try {
      applyLevel(key, index);
    } catch (error) {
      log(`The index cannot be used: ${messageOf(error)}`);
    }
  }

  async function run(accounts: AccountConfig[], once: boolean) {
    const indexed = accounts.filter(({ index }) => index !== "off");
    if (indexed.length === 0 || closing.signal.aborted) return [];
    const thread = startSyncThread({ dataDir, accounts: indexed, once });
    threads.add(thread);
    try {
      return await thread.report;
    } finally {
      await thread.stop();
      threads.delete(thread);
    }
  }

  function startBackground(accounts: AccountConfig[], restMs = RESTART_MS): void {
    accounts.forEach(adopt);
    run(accounts, false).catch((error) => {
      if (closing.signal.aborted) return;
      log(`The sync stopped and will start again: ${messageOf(error)}`);
      setTimeout(() => startBackground(accounts, Math.min(restMs * 2, 3_600_000)), restMs).unref();
    });
  }

  return {
    index: readIndex(file),
    startBackground,
    forget: (key) => applyLevel(key, "off"),

    mirror(account, backend) {
      adopt(account);
      return createMirror(account, backend, { file, state, signal: closing.signal });
    },

    async syncNow(accounts, onProgress) {
      for (const { key, index } of accounts) {
        applyLevel(key, index);
        adopted.add(key);
      }
      const report = () => {
        for (const { key, name } of accounts.filter(({ index }) => index !== "off")) {
          let status: ReturnType<typeof statusOf>;
          try {
            status = file.use((db) => statusOf(db, key));
          } catch {
            // The sync meets the same fault, and mends or reports it.
            continue;
          }
          onProgress({ account: name, done: status.expected - status.pending, total: status.expected });
        }
      };
      const timer = setInterval(report, PROGRESS_MS);
      const [failed] = await run(accounts, true).finally(() => clearInterval(timer));
      report();
      if (!failed) return;
      throw new Failure(
        failed.code,
        accounts.length > 1 ? `${failed.account}: ${failed.reason}` : failed.reason,
        failed.next,
      );
    },

    async close() {
      closing.abort();
      await Promise.all([...threads].map((thread) => thread.stop()));
      file.close();
    },
  };
}
