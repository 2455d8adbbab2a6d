import { batches } from "../../batches.ts";
import type { Failure } from "../../failure.ts";
import { type IdentifiedMessage, sameRef } from "../../mail/email.ts";
import type { Mailbox } from "../../mail/mailbox.ts";
import { and, EVERYTHING, or, type Query } from "../../mail/query/query.ts";
import type { IdRecord } from "../../store/state/ids.ts";
import type { StateStore } from "../../store/state/state.ts";
import type { Account } from "../account.ts";
import { isUnreadable, lookUp } from "../find/provider-search.ts";
import { internalsOf } from "../internals.ts";
import { storesIn } from "../mailboxes.ts";
import { assertInTime } from "../offline/scope.ts";
import { sameContent } from "./identify.ts";
import { recordSuccessor, recordVanished } from "./places.ts";

interface Unsearched {
  mailbox: Mailbox;
  failure: Failure;
}

const LIKELY_FIRST = ["archive", "trash", "inbox", "junk", "sent"];
const rank = ({ role }: Mailbox) => (role && LIKELY_FIRST.includes(role) ? LIKELY_FIRST.indexOf(role) : 9);

function queryFor({ messageId, date }: IdRecord): Query {
  if (messageId) return { kind: "messageId", id: messageId };
  return and({ kind: "after", time: date - 1000 }, { kind: "before", time: date + 1000 });
}

/** A mail program saves a draft by replacing it, so in Drafts the Message-ID alone carries the id on. */
function newVersionOf(
  { draft, messageId }: IdRecord,
  seen: IdentifiedMessage[],
  drafts: string,
): IdentifiedMessage | undefined {
  if (!draft || !messageId) return undefined;
  const versions = seen.filter((email) => email.mailboxes.includes(drafts) && email.message.messageId === messageId);
  return versions.length === 1 ? versions[0] : undefined;
}

/** While a move by copying is under way a sync can give the copy its own id, and a move that breaks off never joins them. */
function strayCopyOf(state: StateStore, record: IdRecord, seen: IdentifiedMessage[]): IdentifiedMessage | undefined {
  return seen.find(({ emailId }) => {
    const twin = state.ids.get(emailId);
    if (!twin || twin.identity || twin.fingerprint !== record.fingerprint || !sameContent(record, twin)) return false;
    return [record.emailId, emailId].some((id) => state.changes.hadUnsureMove(id));
  });
}

/**
 * Looks through the account for messages that are no longer where their ids say. Seeing one is enough: `identify`
 * then moves its id. Answers with the mailboxes that could not be searched.
 */
export async function relocate(account: Account, records: IdRecord[]): Promise<Unsearched[]> {
  const { state } = internalsOf(account);
  const { ids } = state;
  const isLost = (record: IdRecord) => ids.get(record.emailId)?.present === 0;
  recordVanished(
    state,
    account.key,
    records.filter((record) => {
      const now = ids.get(record.emailId);
      return now?.present && sameRef(now, record);
    }),
  );
  if (!records.some(isLost)) return [];

  const mailboxes = await account.reader.mailboxes({ fresh: true });
  const drafts = mailboxes.find(({ role }) => role === "drafts")?.name ?? "";
  const box = mailboxes.find(({ name }) => name === drafts);
  if (box && account.reader.capabilities.renumbersDrafts && records.some(({ draft }) => draft)) {
    await lookUp(account, box, EVERYTHING, "text");
  }
  const seen: IdentifiedMessage[] = [];
  const unsearched: Unsearched[] = [];
  for (const mailbox of storesIn(mailboxes).sort((a, b) => rank(a) - rank(b))) {
    for (const batch of batches(records.filter(isLost), 25)) {
      assertInTime(account);
      const depth = batch.some(({ digest }) => digest) ? "text" : "headers";
      const found = await lookUp(account, mailbox, or(...batch.map(queryFor)), depth).catch((failure) => {
        if (!isUnreadable(failure)) throw failure;
        // One that was deleted since it was listed hides nothing.
        if (failure.code !== "mailbox_not_found") unsearched.push({ mailbox, failure });
        return [];
      });
      seen.push(...found);
    }
  }
  for (const record of records.filter(isLost)) {
    const successor = newVersionOf(record, seen, drafts) ?? strayCopyOf(state, record, seen);
    if (successor) recordSuccessor(account, record.emailId, successor);
  }
  return unsearched;
}
