import { setTimeout as sleep } from "node:timers/promises";
import { isFailure } from "../failure.ts";
import type { Mailbox } from "../mail/mailbox.ts";
import { accountRow, mailboxesOf } from "../store/index/accounts.ts";
import { LACKS, Ledger } from "../store/index/ledger.ts";
import { tryLock } from "../store/lock.ts";
import { check } from "./check.ts";
import { BATCH, download } from "./download.ts";
import { Heartbeat } from "./heartbeat.ts";
import { type Job, storesOf, turnName } from "./job.ts";

/** How old a check may be. A watch counts only while the checks behind it go on. */
const AGE_MS = { inbox: 1_500, other: 60_000, watched: 120_000 };
const CHECKS_AT_ONCE = 3;

interface Need {
  ledger: Ledger;
  /** The earliest check that will do. */
  since: number;
  lack: number;
}

function isFresh({ ledger, since }: Need): boolean {
  const progress = ledger.progress();
  if (!progress || progress.cursor === null || progress.stale > 0) return false;
  // A check from the future means that the clock was set back.
  return progress.checkedAt >= since && progress.checkedAt <= Date.now();
}

const isMet = (need: Need): boolean => isFresh(need) && !need.ledger.lacks(need.lack);

/** A call does a little syncing itself, but leaves a first sync or a flood of mail to the background. */
function isWithinReach({ ledger, lack }: Need): boolean {
  return typeof ledger.progress()?.cursor === "string" && !(ledger.lacks(lack) && ledger.due(BATCH + 1).length > BATCH);
}

async function refresh(dataDir: string, job: Job, need: Need, deadline: number): Promise<void> {
  const { ledger } = need;
  while (Date.now() < deadline && !isMet(need) && isWithinReach(need)) {
    const release = tryLock(dataDir, turnName(job.key, ledger.name));
    if (release) {
      try {
        if (!isFresh(need)) await check(job, ledger);
        if (ledger.lacks(need.lack) && isWithinReach(need)) await download(job, ledger, (asked) => asked > 0);
        return;
      } finally {
        release();
      }
    }
    // Whoever has the turn is doing the same work, unless it has a long queue before it.
    if (ledger.due(BATCH + 1).length > BATCH) return;
    await sleep(5);
  }
}

/** `Mirror.covered`, for an index that is open. Checks that outlast `waitMs` go on, for the next call's sake. */
export async function covered(
  dataDir: string,
  job: Job,
  mailboxes: Mailbox[],
  { text, named, waitMs }: { text: boolean; named: boolean; waitMs: number },
): Promise<Set<string>> {
  const now = Date.now();
  const account = accountRow(job.db, job.key);
  if (!account?.mailboxes || account.level === "off" || (text && account.level !== "full")) return new Set();
  const all = mailboxesOf(account);

  const needs = new Map<string, Need>();
  for (const mailbox of mailboxes) {
    for (const store of storesOf(mailbox, all)) {
      const ledger = Ledger.find(job.db, account.id, store);
      if (!ledger) continue;
      let age = named ? 0 : mailbox.name === "INBOX" ? AGE_MS.inbox : AGE_MS.other;
      if (job.backend.capabilities.local) age = 0;
      else if (age < AGE_MS.other && new Heartbeat(dataDir, turnName(job.key, store)).isAlive()) age = AGE_MS.watched;
      const since = Math.max(now - age, needs.get(store)?.since ?? 0);
      needs.set(store, { ledger, since, lack: text ? LACKS.text : LACKS.message });
    }
  }

  const met = new Set([...needs.values()].filter(isMet));
  const queue = [...needs.values()].filter((need) => !met.has(need) && isWithinReach(need));
  if (queue.length > 0) {
    const work = async () => {
      for (let need = queue.shift(); need; need = queue.shift()) {
        await refresh(dataDir, job, need, now + waitMs).catch((error) => {
          if (!isFailure(error, "mailbox_not_found", "permission_denied", "provider_error")) throw error;
        });
      }
    };
    const over = new AbortController();
    await Promise.race([
      Promise.all(Array.from({ length: CHECKS_AT_ONCE }, work)),
      sleep(waitMs, undefined, { signal: over.signal }),
    ]).finally(() => {
      queue.length = 0;
      over.abort();
    });
  }

  const isReady = (store: string) => {
    const need = needs.get(store);
    return !!need && (met.has(need) || isMet(need));
  };
  const ready = mailboxes.filter((mailbox) => {
    const stores = storesOf(mailbox, all);
    return stores.length > 0 && stores.every(isReady);
  });
  return new Set(ready.map(({ name }) => name));
}
