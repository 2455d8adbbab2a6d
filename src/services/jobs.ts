import type { Profile } from "../messages/account.ts";
import { isBundle } from "../package.ts";
import { awaitingLock } from "../store/lock.ts";
import { isPresent } from "../store/presence.ts";
import type { Job } from "../store/state/jobs.ts";

// What the scheduler shares with the code that gives it work.

type Queue = Pick<Job, "kind" | "account">;

/** Whoever holds this lock does the account's jobs of one kind. The system frees it when its holder dies. */
export const lockOf = ({ kind, account }: Queue) => `jobs ${kind} ${account}`;

/** For a call that does a job itself: no scheduler does the same meanwhile. */
export function inTurn<T>({ config }: Profile, queue: Queue, work: () => Promise<T>): Promise<T> {
  return awaitingLock(config.dataDir, lockOf(queue), work);
}

/** A sentence for every promise about later. */
export function whoWillRun({ config }: Profile): string {
  const unserved = config.accounts.filter(({ key }) => !isPresent(config.dataDir, "service", key));
  if (isPresent(config.dataDir, "service")) {
    if (unserved.length === 0) return "The background service does it, if this computer is awake then.";
    const names = unserved.map(({ name }) => name).join(", ");
    return `The background service does not have account ${names}, for which it happens only while Postwright is open in a host with that account.`;
  }
  const now = unserved.some(({ key }) => isPresent(config.dataDir, "scheduler", key))
    ? "No background service is running, so it happens only while Postwright is open in a host"
    : "Nothing is running to do it: it waits until Postwright is next started";
  return isBundle() ? `${now}.` : `${now}; \`postwright service install\` keeps it running.`;
}

/** Inside Electron a second process cannot be started: `execPath` would start the host again. */
export const canOutliveHost = (): boolean => !process.versions.electron;
