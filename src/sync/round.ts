import { setImmediate as breathe } from "node:timers/promises";
import { type Failure, isFailure, toFailure } from "../failure.ts";
import { mailboxesOf } from "../store/index/accounts.ts";
import { isDamage } from "../store/index/file.ts";
import { Ledger } from "../store/index/ledger.ts";
import { purge } from "../store/index/messages.ts";
import { awaitingLock } from "../store/lock.ts";
import { check } from "./check.ts";
import { budgetFailure, download } from "./download.ts";
import type { InboxWatch } from "./inbox-watch.ts";
import { type Job, standing, stopsAccount, turnName } from "./job.ts";
import { inboxStore, listMailboxes, syncOrder } from "./mailbox-list.ts";

/** How many of the inbox's newest messages are fetched before anything else is even listed. */
const FIRST = 1_000;

export interface Round {
  /** A mailbox last checked before this time is checked again. */
  since: number;
  /** When to stop downloading, so that checks do not wait for a long first sync. */
  until: number;
  /** Messages that left before this time are erased. */
  purgeBefore: number;
  /** Mailboxes that have failed, and are left alone while they are in here. */
  failed: Map<string, Failure>;
  /** Called once the inbox's store is known. */
  watch?(mailbox: string): Promise<InboxWatch>;
}

/** Does what is due for one account. Resolves to true if downloads remain. */
export async function runRound(dataDir: string, job: Job, round: Round): Promise<boolean> {
  const { listedAt, stale } = standing(job);
  if (stale || listedAt < round.since) await listMailboxes(job);
  const account = standing(job);
  const mailboxes = mailboxesOf(account);
  const ledgers = syncOrder(mailboxes).flatMap((name) => Ledger.find(job.db, account.id, name) ?? []);
  const inbox = ledgers.find(({ name }) => name === inboxStore(mailboxes));
  const watch = inbox && (await round.watch?.(inbox.name));

  /** One mailbox that cannot be read does not hold up the others. */
  const attempt = async (ledger: Ledger, work: () => Promise<void>) => {
    if (round.failed.has(ledger.name)) return;
    try {
      await awaitingLock(dataDir, turnName(job.key, ledger.name), work, job.signal);
    } catch (error) {
      if (job.signal.aborted || isDamage(error) || stopsAccount(toFailure(error))) throw error;
      // This throws if it is the provider that is out of reach.
      await listMailboxes(job);
      if (!ledger.progress()) return;
      if (ledger === inbox && isFailure(error, "connection_failed")) throw error;
      round.failed.set(ledger.name, toFailure(error));
    }
  };

  const checkInbox = (ledger: Ledger) =>
    attempt(ledger, async () => {
      const first = () => download(job, ledger, (asked) => asked >= FIRST);
      await (watch ? watch.settle(() => check(job, ledger, first)) : check(job, ledger, first));
      await download(job, ledger, (asked) => asked >= FIRST || !!watch?.hasNews);
    });

  for (const ledger of ledgers) {
    const progress = ledger.progress();
    const due = !!progress && (progress.cursor === null || progress.stale > 0 || progress.checkedAt < round.since);
    if (inbox && (watch?.hasNews || (due && ledger === inbox))) await checkInbox(inbox);
    if (due && ledger !== inbox) await attempt(ledger, () => check(job, ledger));
  }

  const interrupted = () => Date.now() > round.until || (!!watch?.hasNews && !round.failed.has(watch.mailbox));
  const waiting = (ledger: Ledger) => !round.failed.has(ledger.name) && ledger.due(1).length > 0;
  for (const ledger of ledgers) {
    // At least one batch, or a provider whose checks take a whole cycle would never be downloaded.
    if (waiting(ledger)) await attempt(ledger, () => download(job, ledger, (asked) => asked > 0 && interrupted()));
    if (waiting(ledger)) return !budgetFailure(job);
  }

  while (purge(job.db, account.id, round.purgeBefore)) await breathe();
  return false;
}

/** Why a round that ran to its end has left the index incomplete, if it has. */
export function shortfall(job: Job, round: Round): Failure | null {
  const [failure] = round.failed.values();
  const spent = budgetFailure(job);
  const waiting = () => Ledger.all(job.db, standing(job).id).some((ledger) => ledger.due(1).length > 0);
  return failure ?? (spent && waiting() ? spent : null);
}
