import { setImmediate as breathe } from "node:timers/promises";
import type { Depth, Outcome } from "../backends/backend.ts";
import { isPutOff, Wave } from "../backends/waves.ts";
import { batches } from "../batches.ts";
import { Failure, isFailure, toFailure } from "../failure.ts";
import { MIB } from "../limits.ts";
import type { Email, Ref, Stored } from "../mail/email.ts";
import { spend, spending, tick } from "../store/index/accounts.ts";
import { doubt, doubtedAt, LACKS, type Ledger } from "../store/index/ledger.ts";
import { entryOf, store } from "../store/index/messages.ts";
import { placeOf } from "../store/index/places.ts";
import { identify } from "./identify.ts";
import { depart, type Job, standing, stopsAccount, write } from "./job.ts";

export const BATCH = 250;
/** Batches asked for at once, so that the provider works while we parse and write. */
const IN_FLIGHT = 2;
const HEADER_BYTES = 2_000;

interface Batch {
  /** The account's clock before it was asked for. */
  clock: number;
  depth: Depth;
  stored: Stored[];
  gone: string[];
  unreadable: string[];
}

/** Back ends do not count what they download: this is the message without its base64 attachments. */
function bytesOf({ size, message }: Stored, depth: Depth): number {
  if (depth === "headers") return HEADER_BYTES;
  const files = message.attachments.reduce((sum, file) => sum + file.size, 0);
  return Math.round(Math.max(size - files * 1.37, message.text.length + HEADER_BYTES));
}

export function budgetFailure(job: Job): Failure | null {
  const budget = job.backend.capabilities.dailyDownloadBytes;
  const { bytes, until } = spending(standing(job));
  if (budget === undefined || bytes < budget) return null;
  return new Failure(
    "rate_limited",
    `The sync has downloaded the ${Math.ceil(budget / MIB)} MiB that is safe in one day with this provider`,
    `It can go on after ${new Date(until).toISOString()}; until then the provider answers for the rest`,
  );
}

/** A message can break the exchange that it is in. While the provider still answers, halving the batch finds it. */
async function fetchApart(job: Job, refs: Ref[], depth: Depth, wave: Wave): Promise<Outcome<Stored>[]> {
  try {
    const outcomes = await job.backend.fetch(refs, depth, wave);
    for (const each of outcomes) {
      if (each.ok) continue;
      if (stopsAccount(each.failure) || isFailure(each.failure, "connection_failed", "timeout")) throw each.failure;
    }
    return outcomes;
  } catch (error) {
    job.signal.throwIfAborted();
    if (stopsAccount(error)) throw error;
    await job.backend.stat(refs.slice(0, 1));
    if (refs.length === 1) return [{ ok: false, failure: toFailure(error) }];
    const outcomes = [];
    for (const half of batches(refs, Math.ceil(refs.length / 2)))
      outcomes.push(...(await fetchApart(job, half, depth, wave)));
    return outcomes;
  }
}

async function fetchBatch(job: Job, ledger: Ledger, keys: string[]): Promise<Batch> {
  const { clock, level } = standing(job, ledger);
  const batch: Batch = { clock, depth: level === "full" ? "text" : "headers", stored: [], gone: [], unreadable: [] };
  const attempt = async (some: string[], depth: Depth) => {
    const refs = some.map((key) => ({ mailbox: ledger.name, key }));
    const outcomes = refs.length > 0 ? await fetchApart(job, refs, depth, new Wave()) : [];
    return some.filter((key, i) => {
      const outcome = outcomes[i];
      if (outcome?.ok && outcome.value.ref.mailbox === ledger.name) batch.stored.push(outcome.value);
      else if (outcome?.ok || outcome?.failure.code === "not_found") batch.gone.push(key);
      // What was put off stays in the queue.
      else return !isPutOff(outcome);
      return false;
    });
  };
  // A second try, and then the headers alone, so that a message with an unreadable text is at least listed.
  batch.unreadable = await attempt(await attempt(await attempt(keys, batch.depth), batch.depth), "headers");
  return batch;
}

/** False for a message that a call has changed since it was fetched: it stays queued if it is still there. */
function isCurrent(job: Job, account: number, ledger: Ledger, email: Email, clock: number): boolean {
  const { db } = job;
  if (!ledger.wants(email.ref.key) || ledger.doubtedAt(email.ref.key) > clock) return false;
  const { mailbox = null, key = null } = placeOf(db, email.emailId) ?? {};
  if (mailbox === null || key === null || (mailbox === ledger.id && key === email.ref.key)) return true;
  if (doubtedAt(db, mailbox, key) > clock) return false;
  // It seems to have moved here, but the other mailbox's news may be the later.
  doubt(db, mailbox, key, tick(db, account));
  return true;
}

async function save(job: Job, ledger: Ledger, { clock, depth, stored, gone, unreadable }: Batch): Promise<void> {
  const entries = (await identify(job.state, job.key, job.backend, stored)).map(entryOf);
  write(job, ledger, (account) => {
    const current = entries.filter(({ email }) => isCurrent(job, account.id, ledger, email, clock));
    store(job.db, account, ledger.id, current);
    for (const { ref, message } of current.map(({ email }) => email)) {
      if (account.level !== "full" || message.extent === "whole") ledger.unwant(ref.key);
      else if (depth === "headers") ledger.want(ref.key, LACKS.text, 0);
      else ledger.postpone(ref.key, LACKS.unreadable);
    }
    for (const key of unreadable) ledger.postpone(key, LACKS.unreadable);
    depart(
      job,
      ledger,
      gone.filter((key) => ledger.doubtedAt(key) <= clock),
    );
    spend(
      job.db,
      account,
      stored.reduce((sum, each) => sum + bytesOf(each, depth), 0),
    );
  });
}

/**
 * Fetches a mailbox's queue, newest first, until it is empty, the day's budget is spent or `enough` says so.
 * The caller holds the mailbox's turn.
 */
export async function download(job: Job, ledger: Ledger, enough: (asked: number) => boolean): Promise<void> {
  const flying: { keys: string[]; batch: Promise<Batch> }[] = [];
  let asked = 0;
  const ask = () => {
    while (flying.length < IN_FLIGHT && !enough(asked) && !budgetFailure(job)) {
      const taken = new Set(flying.flatMap(({ keys }) => keys));
      const due = ledger.due(taken.size + BATCH).filter((key) => !taken.has(key));
      const keys = due.slice(0, BATCH);
      if (keys.length === 0) return;
      const batch = fetchBatch(job, ledger, keys);
      // It is awaited in its turn, unless an earlier one has failed.
      batch.catch(() => {});
      flying.push({ keys, batch });
      asked += keys.length;
    }
  };
  for (ask(); flying[0]; ask()) {
    await save(job, ledger, await flying[0].batch);
    flying.shift();
    await breathe();
  }
}
