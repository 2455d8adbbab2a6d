import { setTimeout as sleep } from "node:timers/promises";
import { SENT_REMEMBERED } from "../../store/index/triage/correspondence.ts";
import type { Account } from "../account.ts";
import { historyOf } from "../history/history.ts";
import { internalsOf } from "../internals.ts";

/** Time for the connection to be on its way, so that reading the history fills the waits for it. */
const DIALLING_MS = 10;
/** So few sent messages that the provider's next answer is not kept waiting. */
const STEP = 250;

async function readHistory(account: Account): Promise<void> {
  await sleep(DIALLING_MS);
  for (let most = STEP; most <= SENT_REMEMBERED; most += STEP) {
    if (account.mailIndex.correspondence(account.key, most)?.sent.length !== most) break;
    await sleep(0);
  }
  historyOf(account);
}

/**
 * Does what a first listing would wait for. It signs in only if no process is watching the inbox.
 * Null if there is nothing to do: the inbox was never synced, or is on this machine.
 */
export function warmUp(account: Account): Promise<unknown> | null {
  const { cache } = internalsOf(account);
  const inbox = cache.lastMailboxes()?.mailboxes.find(({ name }) => name === "INBOX");
  if (!inbox || account.reader.capabilities.local) return null;
  return Promise.all([cache.covered([inbox], { text: false, named: false }), readHistory(account)]);
}
