import type { Backend } from "../backends/backend.ts";
import type { AccountConfig } from "../config/config.ts";
import type { IndexCache } from "../messages/index-cache.ts";
import { Heartbeat } from "../store/heartbeat.ts";
import { accountRow, mailboxesOf } from "../store/index/accounts.ts";
import type { IndexFile } from "../store/index/file.ts";
import { SyncState } from "../store/index/sync-state.ts";
import { awaitingLock } from "../store/lock.ts";
import type { Database } from "../store/sqlite.ts";
import type { StateStore } from "../store/state/state.ts";
import { leaseName, mailboxLockName } from "./context.ts";
import { covered, lastChecks } from "./coverage.ts";
import { recordEmails, recordPlaces, recordRemovals, recordStale } from "./record.ts";

const LIST_AGE_MS = 60_000;
/** The longest that a change waits for checks before it turns to the provider's own search. */
const WAIT_MS = 5_000;
/** Enough for a check. A download holds its mailbox for far longer. */
const LOCK_WAIT_MS = 2_000;

export function createIndexCache(
  { key, index, timeoutMs }: AccountConfig,
  backend: Backend,
  { file, state, signal }: { file: IndexFile; state: StateStore; signal: AbortSignal },
): IndexCache {
  const usable = () => index !== "off" && !signal.aborted && file.exists();
  /** A change could not be written, so nothing is trusted until it has been checked. */
  let missed = false;

  function attempt<T>(work: (db: Database) => T): T | null {
    try {
      if (!usable()) return null;
      return file.use((db) => {
        if (missed) recordStale(db, key, null);
        missed = false;
        return work(db);
      });
    } catch {
      missed = true;
      return null;
    }
  }

  return {
    mailboxes: () =>
      attempt((db) => {
        if (backend.capabilities.local || !new Heartbeat(file.dataDir, leaseName(key)).isAlive()) return null;
        const account = accountRow(db, key);
        return account && !account.stale && Date.now() - account.listedAt < LIST_AGE_MS ? mailboxesOf(account) : null;
      }),

    lastMailboxes: () =>
      attempt((db) => {
        const account = accountRow(db, key);
        return account?.mailboxes ? { mailboxes: mailboxesOf(account), syncedAt: account.listedAt } : null;
      }),

    lastChecks: (placements, silent) =>
      attempt((db) => lastChecks(file.dataDir, { key, db, state, backend, signal }, placements, silent)) ?? [],

    numbered: (mailbox, numbers) =>
      attempt((db) => {
        const account = accountRow(db, key);
        const keys = account && SyncState.find(db, account.id, mailbox)?.keysNumbered(numbers);
        return numbers.map((number) => keys?.get(number)).map((key) => (key ? { mailbox, key } : null));
      }) ?? [],

    async covered(mailboxes, need, fallback) {
      const db = attempt((open) => open);
      if (!db || (need.text && index !== "full")) return new Set();
      try {
        const waitMs = fallback ? timeoutMs : Math.min(WAIT_MS, timeoutMs / 2);
        return await covered(file.dataDir, { key, db, state, backend, signal }, mailboxes, {
          ...need,
          waitMs,
          fallback,
        });
      } catch (error) {
        attempt(() => file.heal(db, error));
        return new Set();
      }
    },

    async undisturbed(mailbox, work) {
      let begun = false;
      const begin = () => {
        begun = true;
        return work();
      };
      if (!usable()) return work();
      const lock = mailboxLockName(key, mailbox);
      await awaitingLock(file.dataDir, lock, begin, AbortSignal.timeout(LOCK_WAIT_MS)).catch((error) =>
        begun ? Promise.reject(error) : work(),
      );
    },

    placed: (changes) => void attempt((db) => recordPlaces(db, key, changes)),
    added: (emails) => void attempt((db) => recordEmails(db, key, emails)),
    removed: (emailIds) => void attempt((db) => recordRemovals(db, key, emailIds)),
    invalidate: (mailboxes) => void attempt((db) => recordStale(db, key, mailboxes)),
  };
}
