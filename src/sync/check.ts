import { setImmediate as breathe } from "node:timers/promises";
import { batches } from "../batches.ts";
import { DRAFT, hasFlag, type Placement } from "../mail/email.ts";
import { LACKS, type Ledger } from "../store/index/ledger.ts";
import { isAt, move, placeAt } from "../store/index/places.ts";
import { depart, type Job, ROWS_PER_WRITE, standing, write } from "./job.ts";

function apply(job: Job, account: number, ledger: Ledger, placement: Placement, rank: number): void {
  const place = placeAt(job.db, ledger.id, placement.ref.key);
  if (!place || mayBeEdited(job, placement)) ledger.want(placement.ref.key, LACKS.message, rank);
  if (place && !isAt(place, ledger.id, placement)) move(job.db, account, place, ledger.id, placement);
}

/** Providers that give a message an id of their own may also edit a draft in place, and report only "changed". */
function mayBeEdited(job: Job, { ref, flags }: Placement): boolean {
  return hasFlag(flags, DRAFT) && !!job.state.ids.at(job.key, ref)?.identity;
}

/** Asks about each ref that a call has changed, since the listing passed over those. */
async function settleDoubts(job: Job, ledger: Ledger): Promise<void> {
  for (const doubts of batches(ledger.doubts(), ROWS_PER_WRITE)) {
    const now = await job.backend.stat(doubts.map(({ key }) => ({ mailbox: ledger.name, key })));
    write(job, ledger, (account) => {
      const gone: string[] = [];
      doubts.forEach(({ key, tick }, i) => {
        if (!ledger.settle(key, tick)) return;
        const placement = now[i];
        if (placement?.ref.mailbox === ledger.name) apply(job, account.id, ledger, placement, -Date.now());
        else gone.push(key);
      });
      depart(job, ledger, gone);
    });
  }
}

/**
 * Brings one mailbox's flags and membership up to date, and queues the messages that the index lacks.
 * The caller holds the mailbox's turn. `onFirstPage` runs early in a mailbox's first listing.
 */
export async function check(job: Job, ledger: Ledger, onFirstPage?: () => Promise<void>): Promise<void> {
  const { db } = job;
  const time = Date.now();
  const { clock } = standing(job, ledger);
  const before = ledger.progress()?.cursor ?? null;
  let cursor: string | undefined;
  let named: Set<string> | undefined;
  // What turns up later is newer than whatever is still queued.
  let rank = before === null ? 0 : -time;
  let early = before === null ? onFirstPage : undefined;

  const remove = async (keys: string[]) => {
    for (const some of batches(keys, ROWS_PER_WRITE)) {
      write(job, ledger, () =>
        depart(
          job,
          ledger,
          some.filter((key) => !ledger.doubtedAt(key)),
        ),
      );
      await breathe();
    }
  };

  for await (const page of job.backend.changes(ledger.name, before)) {
    if (page.whole) named ??= new Set();
    for (const { ref } of page.changed) named?.add(ref.key);
    await remove(page.removed);
    for (const some of batches(page.changed, ROWS_PER_WRITE)) {
      const news = some.filter((placement) => {
        const place = placeAt(db, ledger.id, placement.ref.key);
        return !place || !isAt(place, ledger.id, placement) || mayBeEdited(job, placement);
      });
      if (news.length > 0) {
        write(job, ledger, (account) => {
          for (const each of news) if (!ledger.doubtedAt(each.ref.key)) apply(job, account.id, ledger, each, rank++);
        });
      }
      await breathe();
    }
    cursor = page.cursor ?? cursor;
    if (cursor === undefined) await early?.();
    early = undefined;
  }
  if (cursor === undefined) throw new Error(`The listing of ${ledger.name} ended without a cursor`);
  if (named) await remove(ledger.keysBesides(named));
  await settleDoubts(job, ledger);
  write(job, ledger, () => ledger.checked(cursor, time, clock));
}
