import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Backend } from "../backends/backend.ts";
import type { AccountConfig, Config } from "../config/config.ts";
import { Failure, messageOf } from "../failure.ts";
import { log } from "../log.ts";
import type { IndexCache } from "../messages/index-cache.ts";
import { accountRow, setLevel } from "../store/index/accounts.ts";
import { IndexFile, isDamage } from "../store/index/file.ts";
import { countUnread } from "../store/index/files/files.ts";
import type { MailIndex } from "../store/index/mail-index.ts";
import { readIndex } from "../store/index/reader.ts";
import { statusOf } from "../store/index/status.ts";
import type { StateStore } from "../store/state/state.ts";
import { createIndexCache } from "./index-cache.ts";
import { rowsWithLostIds } from "./lost-ids.ts";
import { type SyncThread, startSyncThread } from "./sync-thread.ts";

export interface Indexing {
  index: MailIndex;
  cache(account: AccountConfig, backend: Backend): IndexCache;
  /** Follows these accounts until `close`, in place of those of an earlier call. It does not keep the process alive. */
  startBackground(accounts: AccountConfig[]): void;
  /** Syncs every account as far as it can, then throws the first failure, if there was one. */
  syncNow(
    accounts: AccountConfig[],
    onProgress: (progress: { account: string; done: number; total: number }) => void,
  ): Promise<void>;
  /** How many of an account's indexed messages have ids that the state lacks. The next sync restores them. */
  lostIds(accountKey: string): number;
  /** Removes an account's mail from the index, and stops its sync in every process. */
  forget(accountKey: string): void;
  close(): Promise<void>;
}

const PROGRESS_MS = 500;
const RESTART_MS = 10_000;

const isIndexed = ({ index }: AccountConfig) => index !== "off";

export function openIndexing({ dataDir }: Pick<Config, "dataDir">, state: StateStore): Indexing {
  const file = new IndexFile(dataDir);
  const closing = new AbortController();
  // Every check that waits for a lock listens.
  setMaxListeners(0, closing.signal);
  const threads = new Set<SyncThread>();
  const adopted = new Map<string, AccountConfig["index"]>();
  let following = { settings: "", stop: new AbortController() };

  function applyLevel(key: string, level: AccountConfig["index"]): void {
    try {
      if (file.exists()) file.use((db) => setLevel(db, key, level));
    } catch (error) {
      // A damaged index is gone by now, with all its text.
      if (!isDamage(error)) throw error;
    }
  }

  /** Whoever read the config last is right, so a process sets an account's index level only when it reads a new one. */
  function adopt({ key, index }: AccountConfig): void {
    if (adopted.get(key) === index) return;
    adopted.set(key, index);
    try {
      applyLevel(key, index);
    } catch (error) {
      log(`The index cannot be used: ${messageOf(error)}`);
    }
  }

  async function run(accounts: AccountConfig[], once: boolean, signal?: AbortSignal) {
    const thread = startSyncThread({ dataDir, accounts, once });
    const stop = () => void thread.stop();
    threads.add(thread);
    signal?.addEventListener("abort", stop);
    try {
      return await thread.report;
    } finally {
      signal?.removeEventListener("abort", stop);
      await thread.stop();
      threads.delete(thread);
    }
  }

  async function keepFollowing(accounts: AccountConfig[], signal: AbortSignal): Promise<void> {
    for (let backoffMs = RESTART_MS; accounts.length > 0 && !signal.aborted; ) {
      try {
        await run(accounts, false, signal);
      } catch (error) {
        if (signal.aborted) return;
        log(`The sync stopped and will start again: ${messageOf(error)}`);
        await sleep(backoffMs, undefined, { ref: false });
        backoffMs = Math.min(backoffMs * 2, 3_600_000);
      }
    }
  }

  return {
    index: readIndex(file),
    lostIds: (key) => (file.exists() ? file.use((db) => rowsWithLostIds(db, state, key).length) : 0),
    forget: (key) => applyLevel(key, "off"),

    cache(account, backend) {
      adopt(account);
      return createIndexCache(account, backend, { file, state, signal: closing.signal });
    },

    startBackground(accounts) {
      accounts.forEach(adopt);
      const indexed = accounts.filter(isIndexed);
      const settings = JSON.stringify(
        indexed.map((each) => [each.key, each.source, each.mailboxes, each.timeoutMs, each.indexAttachments]),
      );
      if (settings === following.settings || closing.signal.aborted) return;
      following.stop.abort();
      following = { settings, stop: new AbortController() };
      void keepFollowing(indexed, following.stop.signal);
    },

    async syncNow(accounts, onProgress) {
      for (const { key, index } of accounts) {
        applyLevel(key, index);
        adopted.set(key, index);
      }
      const indexed = accounts.filter(isIndexed);
      if (indexed.length === 0) return;
      const mostUnread = new Map<string, number>();
      const report = () => {
        for (const { key, name, indexAttachments } of indexed) {
          let status: ReturnType<typeof statusOf>;
          let unread = 0;
          try {
            status = file.use((db) => statusOf(db, key));
            if (status.complete && indexAttachments)
              unread = file.use((db) => countUnread(db, accountRow(db, key)?.id ?? 0));
          } catch {
            // The sync meets the same fault, and mends or reports it.
            continue;
          }
          const total = Math.max(mostUnread.get(key) ?? 0, unread);
          mostUnread.set(key, total);
          if (unread > 0) onProgress({ account: `${name}, attachments`, done: total - unread, total });
          else onProgress({ account: name, done: status.expected - status.pending, total: status.expected });
        }
      };
      const timer = setInterval(report, PROGRESS_MS);
      const [failed] = await run(indexed, true).finally(() => clearInterval(timer));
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
      following.stop.abort();
      await Promise.all([...threads].map((thread) => thread.stop()));
      file.close();
    },
  };
}
