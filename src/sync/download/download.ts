import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { Depth, Outcome } from "../../backends/backend.ts";
import { FetchBudget, isDeferred } from "../../backends/fetch-budget.ts";
import { batches } from "../../batches.ts";
import { Failure, isFailure, toFailure } from "../../failure.ts";
import { MIB } from "../../limits.ts";
import type { Ref, StoredMessage } from "../../mail/email.ts";
import { identify } from "../../messages/ids/identify.ts";
import { downloadedToday } from "../../store/index/accounts.ts";
import type { SyncState } from "../../store/index/sync-state.ts";
import { currentAccount, type SyncContext, stopsAccount } from "../context.ts";
import { type Batch, save } from "./save.ts";

export const BATCH = 250;
/** Batches under way at once, so that the provider works while we parse and write. In bulk, enough to outlast a slow one. */
const IN_FLIGHT = { usual: 2, bulk: 8 };
/** A download of more messages repays the start of a thread that writes them. */
const BULK = 1_000;

export function budgetFailure(context: SyncContext): Failure | null {
  const budget = context.backend.capabilities.dailyDownloadBytes;
  const { bytes, until } = downloadedToday(currentAccount(context));
  if (budget === undefined || bytes < budget) return null;
  return new Failure(
    "rate_limited",
    `The sync has downloaded the ${Math.ceil(budget / MIB)} MiB that is safe in one day with this provider`,
    `It can go on after ${new Date(until).toISOString()}; until then the provider answers for the rest`,
  );
}

/** One bad message can fail a whole request. If the provider is still reachable, bisecting the batch isolates it. */
async function fetchBisecting(
  context: SyncContext,
  refs: Ref[],
  depth: Depth,
  budget: FetchBudget,
): Promise<Outcome<StoredMessage>[]> {
  try {
    const outcomes = await context.backend.fetch(refs, depth, budget);
    for (const each of outcomes) {
      if (each.ok) continue;
      if (stopsAccount(each.failure) || isFailure(each.failure, "connection_failed", "timeout")) throw each.failure;
    }
    return outcomes;
  } catch (error) {
    context.signal.throwIfAborted();
    if (stopsAccount(error)) throw error;
    await context.backend.stat(refs.slice(0, 1));
    if (refs.length === 1) return [{ ok: false, failure: toFailure(error) }];
    const outcomes = [];
    for (const half of batches(refs, Math.ceil(refs.length / 2)))
      outcomes.push(...(await fetchBisecting(context, half, depth, budget)));
    return outcomes;
  }
}

async function fetchBatch(context: SyncContext, syncState: SyncState, keys: string[]): Promise<Batch> {
  const { clock, level } = currentAccount(context, syncState);
  const wanted = level === "full" ? "text" : "headers";
  const fetched: StoredMessage[] = [];
  const gone: string[] = [];
  /** Keeps what it can fetch, and returns the keys that failed. */
  const attempt = async (some: string[], depth: Depth) => {
    const refs = some.map((key) => ({ mailbox: syncState.name, key }));
    const outcomes = refs.length > 0 ? await fetchBisecting(context, refs, depth, new FetchBudget()) : [];
    return some.filter((key, i) => {
      const outcome = outcomes[i];
      if (outcome?.ok && outcome.value.ref.mailbox === syncState.name) fetched.push(outcome.value);
      else if (outcome?.ok || outcome?.failure.code === "not_found") gone.push(key);
      // A deferred message stays in the queue.
      else return !isDeferred(outcome);
      return false;
    });
  };
  // Two tries, and then the headers alone, so that a message with an unreadable text is at least listed.
  let remaining = keys;
  for (const depth of [wanted, wanted, "headers"] as const) remaining = await attempt(remaining, depth);
  // Here, so that the thread that saves does not wait for it between batches.
  const stored = await identify(context.state, context.key, context.backend, fetched);
  return { clock, depth: wanted, stored, gone, unreadable: remaining };
}

/**
 * Fetches a mailbox's queue, newest first, until it is empty, the day's budget is spent or `enough` says so.
 * The caller holds the mailbox's lock.
 */
export async function download(
  context: SyncContext,
  syncState: SyncState,
  enough: (asked: number) => boolean,
): Promise<void> {
  const inFlight: { keys: string[]; batch: Promise<Batch> }[] = [];
  let asked = 0;
  let bulk = false;
  const ask = () => {
    while (inFlight.length < IN_FLIGHT[bulk ? "bulk" : "usual"] && !enough(asked) && !budgetFailure(context)) {
      const taken = new Set(inFlight.flatMap(({ keys }) => keys));
      const due = syncState.due(taken.size + BATCH).filter((key) => !taken.has(key));
      const keys = due.slice(0, BATCH);
      if (keys.length === 0) return;
      const batch = fetchBatch(context, syncState, keys);
      // It is awaited in order, unless an earlier one has failed.
      batch.catch(() => {});
      inFlight.push({ keys, batch });
      asked += keys.length;
    }
  };
  for (ask(); inFlight[0]; ask()) {
    const batch = await inFlight[0].batch;
    // Texts so long that a batch has no room for them all are not held in more copies than need be.
    bulk = asked > BULK && batch.stored.length > BATCH / 2;
    if (!bulk || !(await context.saveInThread?.(syncState, batch))) save(context, syncState, batch);
    inFlight.shift();
    await yieldToEventLoop();
  }
}
