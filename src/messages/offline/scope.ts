// What one call has learnt about its providers. It travels with the call, so that no tool can forget to pass it on.
import { AsyncLocalStorage } from "node:async_hooks";
import { Failure } from "../../failure.ts";
import type { Account } from "../account.ts";

/** Hosts give up on a call after a minute. */
const DEADLINE_MS = 40_000;

interface Scope {
  /** The call changes nothing, so the index may answer for the provider. */
  fromIndex: boolean;
  started: number;
  /** By account name: why the provider is not asked again in this call. */
  outages: Map<string, Failure>;
  /** By account name: the oldest check that the answer rests on. */
  asOf: Map<string, number>;
  ended: boolean;
}

const storage = new AsyncLocalStorage<Scope>();

/** Timers that a call has left behind are no part of it. */
function scope(): Scope | undefined {
  const current = storage.getStore();
  return current?.ended ? undefined : current;
}

function age(ms: number): string {
  const [size, unit] = (
    [
      [86_400_000, "day"],
      [3_600_000, "hour"],
      [60_000, "minute"],
    ] as const
  ).find(([length]) => ms >= 2 * length) ?? [1_000, "second"];
  const count = Math.max(1, Math.round(ms / size));
  return `${count} ${unit}${count === 1 ? "" : "s"}`;
}

/** Runs one call. `stale` has a sentence for each account whose answer may be out of date. */
export async function inScope<T>(fromIndex: boolean, work: () => Promise<T>): Promise<{ value: T; stale: string[] }> {
  const own: Scope = { fromIndex, started: Date.now(), outages: new Map(), asOf: new Map(), ended: false };
  try {
    const value = await storage.run(own, work);
    const stale = [...own.outages].flatMap(([name, failure]) => {
      const time = own.asOf.get(name);
      if (time === undefined) return [];
      const when = `${age(Date.now() - time)} ago (${new Date(time).toISOString().slice(0, 19)}Z)`;
      return `Account ${name} answered from its index, last synced ${when}, so newer mail and changes are missing. ${failure.message}`;
    });
    return { value, stale };
  } finally {
    own.ended = true;
  }
}

/** Each search within a call may say that the index answered, each with its own cause. The first stands for an account. */
export function withOneAgeEach(warnings: string[]): string[] {
  const keys = warnings.map((each) => /^Account .+? answered from its (unfinished )?index/.exec(each)?.[0] ?? each);
  return warnings.filter((_, i) => keys.indexOf(keys[i] as string) === i);
}

/** For a tool that may change something, once its arguments show that the index will do. */
export function allowIndexAnswers(): void {
  const current = scope();
  if (current) current.fromIndex = true;
}

export const indexMayAnswer = (): boolean => scope()?.fromIndex ?? false;

/** For a read that a change or a download will rest on. It fails at once where this call has met an outage. */
export async function fromProviderOnly<T>(account: Account, work: () => Promise<T>): Promise<T> {
  const current = scope();
  if (!current?.fromIndex) return work();
  const outage = outageOf(account);
  if (outage) throw outage;
  return storage.run({ ...current, fromIndex: false }, work);
}

export function elapsedMs(): number {
  const started = scope()?.started;
  return started === undefined ? 0 : Date.now() - started;
}

export const outageOf = ({ name }: Account): Failure | undefined => scope()?.outages.get(name);

export function noteOutage({ name }: Account, failure: Failure): void {
  const outages = scope()?.outages;
  if (!outages?.has(name)) outages?.set(name, failure);
}

/** The answer holds mail as a check at this time left it. */
export function noteStale({ name }: Account, checkedAt: number): void {
  const asOf = scope()?.asOf;
  asOf?.set(name, Math.min(checkedAt, asOf.get(name) ?? checkedAt));
}

export const deadlineMs = ({ timeoutMs }: Account): number => Math.max(DEADLINE_MS, timeoutMs);

/** Work that goes from mailbox to mailbox stops once this is true. Each single wait has a limit of its own. */
export const isOverdue = (account: Account): boolean => elapsedMs() > deadlineMs(account);

export function assertInTime(account: Account): void {
  if (!isOverdue(account)) return;
  throw new Failure(
    "timeout",
    `Account ${account.name} has more mailboxes than one call can look through`,
    "Name the mailbox, let the index finish, or raise the account's timeout_seconds",
  );
}
