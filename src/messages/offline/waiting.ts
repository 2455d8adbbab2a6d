// How long a call waits for a provider when it has something else to answer with.
import { Failure, isFailure } from "../../failure.ts";
import type { Account, Reader } from "../account.ts";
import { deadlineMs, elapsedMs, noteOutage, outageOf } from "./scope.ts";

/** From the start of the call. It leaves time to answer within three seconds. */
const PATIENCE_MS = 2_300;
/** For a provider that is known to be silent, and for a wait that begins late in a call. */
const BRIEF_MS = 300;
/** How long a provider counts as silent after a request has timed out, unless it answers another. */
const SILENT_MS = 60_000;
/** How far past a call's deadline a search that is under way may run. */
const GRACE_MS = 10_000;

interface Silence {
  /** The requests that calls have given up on, and that have not ended since. */
  unanswered: Set<Promise<unknown>>;
  until: number;
}

const silences = new WeakMap<Reader, Silence>();

export function isSilent({ reader }: Account): boolean {
  const silence = silences.get(reader);
  return !!silence && (silence.unanswered.size > 0 || Date.now() < silence.until);
}

/** The provider failed as a whole. It did not say no to one request. */
export const isUnreachable = (error: unknown): error is Failure =>
  isFailure(error, "auth_failed", "connection_failed", "timeout", "rate_limited");

export const patienceMs = (account: Account): number =>
  isSilent(account) ? BRIEF_MS : Math.max(PATIENCE_MS - elapsedMs(), BRIEF_MS);

export function settlesWithin(ms: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    // If our own event loop was blocked, the answer may have arrived and not been read yet.
    const timer = setTimeout(() => setImmediate(resolve, false), ms);
    const settled = () => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(settled, settled);
  });
}

function tooSlow({ name, reader }: Account): Failure {
  const [reason, next] = reader.capabilities.local
    ? [`The mail of account ${name} is still being read from the disk`, "Ask again in a moment"]
    : [`The provider of account ${name} has not answered in time`, "Check the network, and ask again later"];
  return new Failure("timeout", reason, next);
}

/**
 * The provider's answer, or undefined once it has failed or been slow in this call: `outageOf` then says why.
 * A request that is given up on goes on, for the next call's sake.
 */
export async function ifReachable<T>(account: Account, ask: () => Promise<T>): Promise<{ value: T } | undefined> {
  if (outageOf(account)) return undefined;
  const silence = silences.get(account.reader) ?? { unanswered: new Set(), until: 0 };
  silences.set(account.reader, silence);
  const request = ask();
  request.then(
    () => {
      silence.unanswered.clear();
      silence.until = 0;
    },
    (error) => {
      silence.unanswered.delete(request);
      silence.until = isFailure(error, "timeout") ? Date.now() + SILENT_MS : 0;
    },
  );
  try {
    if (await settlesWithin(patienceMs(account), request)) return { value: await request };
    silence.unanswered.add(request);
    noteOutage(account, tooSlow(account));
  } catch (error) {
    if (!isUnreachable(error)) throw error;
    noteOutage(account, error);
  }
  return undefined;
}

/** A provider that keeps a connection alive can still take for ever over a search. */
export async function beforeDeadline<T>(account: Account, search: Promise<T>): Promise<T> {
  if (await settlesWithin(Math.max(deadlineMs(account) + GRACE_MS - elapsedMs(), BRIEF_MS), search)) return search;
  throw new Failure(
    "timeout",
    `The provider of account ${account.name} did not finish its search in the time of one call`,
    "Narrow the search, let the index finish, or raise the account's timeout_seconds",
  );
}

/** Waits for work as long as it takes, provided that the provider gives a sign of life. */
export async function unlessSilent<T>(account: Account, work: Promise<T>): Promise<T> {
  if (await settlesWithin(isSilent(account) ? 0 : BRIEF_MS, work)) return work;
  const alive = await ifReachable(account, () => Promise.race([work, account.reader.mailboxes({ fresh: true })]));
  // Work that waited for the same provider may be about to answer from the index.
  if (alive || (await settlesWithin(50, work))) return work;
  throw outageOf(account);
}

/** `Promise.allSettled` over accounts, except that once one has answered, a silent provider holds up no longer. */
export function acrossAccounts<T>(
  accounts: Account[],
  work: (account: Account) => Promise<T>,
): Promise<PromiseSettledResult<T>[]> {
  const running = accounts.map((account) => ({ account, answer: work(account) }));
  const first = Promise.any(running.map(({ answer }) => answer)).catch(() => {});
  return Promise.allSettled(running.map(({ account, answer }) => first.then(() => unlessSilent(account, answer))));
}
