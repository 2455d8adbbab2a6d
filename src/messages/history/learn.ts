import { setTimeout as sleep } from "node:timers/promises";
import { toFailure } from "../../failure.ts";
import { EVERYTHING } from "../../mail/query/query.ts";
import type { Account } from "../account.ts";
import { findEmails, indexCovers } from "../find/find.ts";
import { mailboxesOf } from "../mailboxes.ts";
import { outageOf } from "../offline/scope.ts";
import { isSilent, patienceMs } from "../offline/waiting.ts";
import { fromProvider } from "./history.ts";

const SENT_REMEMBERED = 500;
const FRESH_FOR_MS = 60_000;
const PATIENCE_MS = 1_500;

/** By account: the read that is under way. It ends with why it failed, if it did. */
const reading = new WeakMap<Account, Promise<string | undefined>>();

async function readSent(account: Account): Promise<undefined> {
  const mailboxes = (await mailboxesOf(account)).filter(({ role }) => role === "sent");
  if (mailboxes.length > 0 && (await indexCovers(account, mailboxes))) {
    fromProvider.delete(account);
    return;
  }
  const newest = async (limit: number) => {
    const search = { account, mailboxes, query: EVERYTHING, named: false };
    const found = await findEmails([search], { order: "newest", offset: 0, limit }, "headers");
    // A part of Sent must not pass for the whole.
    if (found.failure) throw found.failure;
    return found;
  };
  const known = fromProvider.get(account);
  const found = await newest(known ? 1 : SENT_REMEMBERED);
  const version = `${found.total} ${found.emails[0]?.emailId}`;
  if (known?.version === version) {
    known.checked = Date.now();
    return;
  }
  const { emails } = known ? await newest(SENT_REMEMBERED) : found;
  fromProvider.set(account, { sent: emails.map(({ message }) => message), version, checked: Date.now() });
}

/**
 * Where the index does not have Sent, reads it from the provider, so that `historyOf` knows the user's contacts. Unless
 * `fresh`, it asks at most once a minute and does not wait long. It never fails: the result is a warning instead.
 */
export async function learnHistory(account: Account, fresh = false): Promise<string[]> {
  const known = fromProvider.get(account);
  const insists = fresh || account.reader.capabilities.local;
  if (known && !insists && Date.now() - known.checked < FRESH_FOR_MS) return [];
  const indexed = account.index !== "off";
  if (!known && !fresh && indexed && account.mailIndex.correspondence(account.key)?.sent.length) return [];
  const unsure = (why: string) =>
    known ? [] : [`Cautions may be missing, since not all contacts of account ${account.name} are known: ${why}.`];
  if (!account.reader.capabilities.local && (outageOf(account) || isSilent(account)))
    return indexed && account.mailIndex.status(account.key).complete ? [] : unsure("its provider does not answer");
  const read =
    reading.get(account) ??
    readSent(account)
      .catch((error) => toFailure(error).reason)
      .finally(() => reading.delete(account));
  reading.set(account, read);
  const late = () =>
    sleep(Math.min(PATIENCE_MS, patienceMs(account)), "its sent mail is still being read", { ref: false });
  const reason = await (insists ? read : Promise.race([read, late()]));
  return reason ? unsure(reason) : [];
}
