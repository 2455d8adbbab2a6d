import { batches } from "../batches.ts";
import type { Mailbox, Role } from "../mail/mailbox.ts";
import { mailboxesOf } from "../store/index/accounts.ts";
import { Ledger } from "../store/index/ledger.ts";
import { depart, type Job, ROWS_PER_WRITE, standing, storesOf, write } from "./job.ts";

const URGENCY: Partial<Record<Role, number>> = { sent: 1, drafts: 2, junk: 4, trash: 5 };

export function inboxStore(all: Mailbox[]): string | undefined {
  const inbox = all.find(({ name }) => name === "INBOX");
  return inbox && storesOf(inbox, all)[0];
}

/** The mailboxes to sync, the most useful first. */
export function syncOrder(all: Mailbox[]): string[] {
  const inbox = inboxStore(all);
  const urgency = ({ name, role }: Mailbox) => (name === inbox ? 0 : ((role && URGENCY[role]) ?? 3));
  return all
    .filter(({ kind }) => kind === "store")
    .sort((a, b) => urgency(a) - urgency(b))
    .map(({ name }) => name);
}

/** Follows mailboxes that were made, renamed or deleted. A renamed one's messages find their ids again when fetched. */
export async function listMailboxes(job: Job): Promise<void> {
  const { db } = job;
  const { id, clock } = standing(job);
  const time = Date.now();
  const all = (await job.backend.mailboxes({ fresh: true })).map(({ total: _, unread: __, ...mailbox }) => mailbox);
  const stores = new Set(syncOrder(all));

  for (const ledger of Ledger.all(db, id)) {
    // One that a call has used since may be newer than the list.
    if (stores.has(ledger.name) || (ledger.progress()?.stale ?? 0) > clock) continue;
    write(job, undefined, () => ledger.forgetCursor());
    for (const keys of batches(ledger.keysBesides(new Set()), ROWS_PER_WRITE)) {
      write(job, undefined, () => depart(job, ledger, keys));
    }
    write(job, undefined, () => {
      depart(job, ledger, ledger.keysBesides(new Set()));
      ledger.drop();
    });
  }

  write(job, undefined, (account) => {
    const names = new Set(all.map(({ name }) => name));
    // Renaming or deleting a label need not count as a change to its messages.
    const relabelled = mailboxesOf(account).some(({ kind, name }) => kind === "label" && !names.has(name));
    for (const name of stores) {
      const ledger = Ledger.find(db, id, name) ?? Ledger.create(db, id, name);
      if (relabelled) ledger.forgetCursor();
    }
    const sql = "UPDATE accounts SET mailboxes = ?, listed_at = ?, stale = iif(stale > ?, stale, 0) WHERE id = ?";
    db.run(sql, JSON.stringify(all), time, clock, id);
  });
}
