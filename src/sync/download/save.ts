import type { Depth } from "../../backends/backend.ts";
import type { IdentifiedMessage, StoredMessage } from "../../mail/email.ts";
import { BASE64_GROWTH } from "../../mail/mime/one-file.ts";
import { advanceClock, recordDownload } from "../../store/index/accounts.ts";
import { entryOf, store } from "../../store/index/messages.ts";
import { placeOf } from "../../store/index/places.ts";
import { dirtyAt, LACKS, markDirty, type SyncState } from "../../store/index/sync-state.ts";
import { removeRefs, type StoreContext, write } from "../context.ts";

const HEADER_BYTES = 2_000;

/** What one request to the provider gave. */
export interface Batch {
  /** The account's clock before it was asked for. */
  clock: number;
  depth: Depth;
  stored: IdentifiedMessage[];
  gone: string[];
  unreadable: string[];
}

/** Back ends do not count what they download: this is the message without its base64 attachments. */
function bytesOf({ size, message }: StoredMessage, depth: Depth): number {
  if (depth === "headers") return HEADER_BYTES;
  const files = message.attachments.reduce((sum, file) => sum + file.size, 0);
  return Math.round(Math.max(size - files * BASE64_GROWTH, message.text.length + HEADER_BYTES));
}

/** False for a message that a call has changed since it was fetched: it stays queued if it is still there. */
function isCurrent(
  context: StoreContext,
  account: number,
  syncState: SyncState,
  email: IdentifiedMessage,
  clock: number,
): boolean {
  const { db } = context;
  if (!syncState.isQueued(email.ref.key) || syncState.dirtyAt(email.ref.key) > clock) return false;
  const { mailbox = null, key = null } = placeOf(db, email.emailId) ?? {};
  if (mailbox === null || key === null || (mailbox === syncState.id && key === email.ref.key)) return true;
  if (dirtyAt(db, mailbox, key) > clock) return false;
  // It seems to have moved here, but the other mailbox's listing may be the newer one.
  markDirty(db, mailbox, key, advanceClock(db, account));
  return true;
}

/** One transaction. Saving a batch a second time adds no message, since its keys have left the queue. */
export function save(
  context: StoreContext,
  syncState: SyncState,
  { clock, depth, stored, gone, unreadable }: Batch,
): void {
  const entries = stored.map(entryOf);
  write(context, syncState, (account) => {
    const current = entries.filter(({ email }) => isCurrent(context, account.id, syncState, email, clock));
    store(context.db, account, syncState.id, current);
    for (const { ref, message } of current.map(({ email }) => email)) {
      if (account.level !== "full" || message.extent === "whole") syncState.dequeue(ref.key);
      else if (depth === "headers") syncState.enqueue(ref.key, LACKS.text, 0);
      else syncState.postpone(ref.key, LACKS.unreadable);
    }
    for (const key of unreadable) syncState.postpone(key, LACKS.unreadable);
    removeRefs(
      context,
      syncState,
      gone.filter((key) => syncState.dirtyAt(key) <= clock),
    );
    recordDownload(
      context.db,
      account,
      stored.reduce((sum, each) => sum + bytesOf(each, depth), 0),
    );
  });
}
