import { DAY_MS } from "../../../limits.ts";
import { ANSWERED } from "../../../mail/email.ts";
import { FEED_SIZE, type SentMail } from "../../../mail/triage/history.ts";
import type { Database } from "../../sqlite.ts";
import { type AccountRow, mailboxesOf } from "../accounts.ts";
import { ARRIVAL, bitsOfKind, KIND_MASK } from "../kind-bits.ts";
import { placeOf } from "../places.ts";
import { within } from "../row-id.ts";
import { BULK_BIT, FLAG_BITS, GONE } from "../schema.ts";
import { mailboxSetsOf } from "../search/compile.ts";

/** Whom the user writes to, and who only ever writes to the user. It is the same object until it changes. */
export interface Correspondence {
  /** Newest first. */
  sent: SentMail[];
  feeds: string[];
}

export const SENT_REMEMBERED = 3_000;
/** Feeds are counted again when the mail has grown or shrunk by this share. */
const RECOUNT_AT = 0.02;

interface Kept {
  value: Correspondence;
  version: string;
  rows: Map<number, SentMail>;
  total: number;
}

const kept = new WeakMap<Database, Map<number, Kept>>();

/** One JSON text crosses from SQLite several times faster than as many rows. */
export const rowsAsJson = <Row>(
  db: Database,
  row: string,
  source: string,
  ...values: Parameters<Database["get"]>[1][]
): Row[] =>
  JSON.parse(db.get<{ json: string }>(`SELECT json_group_array(${row}) AS json ${source}`, ...values)?.json ?? "[]");

function sentRows(db: Database, sets: number[], most: number, known?: Map<number, SentMail>): Map<number, SentMail> {
  const ids = rowsAsJson<number>(
    db,
    "id",
    `FROM (SELECT id FROM messages INDEXED BY messages_shelf WHERE shelf IN (${sets}) ORDER BY id LIMIT ?)`,
    most,
  );
  const fields = ["messageId", "inReplyTo", "from", "to", "cc"].map((name) => `'$.message.${name}'`);
  type Row = [number, [SentMail["messageId"], SentMail["inReplyTo"], SentMail["from"], SentMail["to"], SentMail["cc"]]];
  const fresh = new Map(
    rowsAsJson<Row>(
      db,
      `json_array(d.id, json_extract(data, ${fields}))`,
      "FROM json_each(?) j CROSS JOIN details d ON d.id = j.value",
      JSON.stringify(ids.filter((id) => !known?.has(id))),
    ).map(([id, [messageId, inReplyTo, from, to, cc]]) => [id, { messageId, inReplyTo, from, to, cc }]),
  );
  return new Map(ids.map((id) => [id, (known?.get(id) ?? fresh.get(id)) as SentMail]));
}

/** Senders of much mail without list headers, over days, of which none is answered and none of the latest is a reply. */
function feedsOf(db: Database, account: number): string[] {
  const sql = `
    SELECT s.address FROM (
      SELECT sender FROM messages INDEXED BY messages_sender GROUP BY sender HAVING count(*) >= ${FEED_SIZE}) often
    CROSS JOIN senders s ON s.id = often.sender AND s.account = ?
    WHERE (SELECT bits & ${KIND_MASK} FROM messages WHERE sender = s.id ORDER BY id LIMIT 1) = ${bitsOfKind("person")}
      AND NOT EXISTS (
        SELECT 1 FROM (SELECT id FROM messages WHERE sender = s.id ORDER BY id LIMIT 20) JOIN details USING (id)
        WHERE data ->> '$.message.inReplyTo' IS NOT NULL)
      AND (SELECT max(bits & ${FLAG_BITS.get(ANSWERED.toLowerCase())}) = 0 AND max(date) - min(date) >= ${DAY_MS}
        FROM messages WHERE sender = s.id)`;
  return db
    .all<{ address: string }>(sql, account)
    .map(({ address }) => address)
    .filter((address) => /^[^*?]+@[^*?]+$/.test(address));
}

/** Every listing asks for this, so it costs three small queries unless Sent has changed. */
export function correspondenceOf(db: Database, account: AccountRow, most = SENT_REMEMBERED): Correspondence {
  const sets = mailboxSetsOf(
    db,
    account.id,
    mailboxesOf(account).flatMap(({ role, name }) => (role === "sent" ? name : [])),
  );
  const { total = 0, version = "" } =
    db.get<{ total: number; version: string }>(
      `SELECT total(total) AS total, total(total * (shelf IN (${sets}))) || ' ${most} ' ||
         coalesce((SELECT min(id) FROM messages INDEXED BY messages_shelf WHERE shelf IN (${sets})), 0) AS version
       FROM shelves JOIN tallies ON shelf = id WHERE account = ?`,
      account.id,
    ) ?? {};
  const accounts = kept.get(db) ?? new Map<number, Kept>();
  const old = accounts.get(account.id);
  const counted = old && Math.abs(total - old.total) <= old.total * RECOUNT_AT ? old : undefined;
  if (counted?.version === version) return counted.value;
  const rows = old?.version === version ? old.rows : sentRows(db, sets, most, old?.rows);
  const value = { sent: [...rows.values()], feeds: counted?.value.feeds ?? feedsOf(db, account.id) };
  kept.set(db, accounts.set(account.id, { value, version, rows, total: counted?.total ?? total }));
  return value;
}

/** Who took part in a message's conversation before it. Null where its sender had written elsewhere before, or on a list. */
export function participantsBefore(db: Database, account: number, emailId: string): string[] | null {
  const id = placeOf(db, emailId)?.id;
  if (id === undefined) return [];
  const self = db.get<{ sender: number; thread: number }>(
    "SELECT sender, thread FROM messages JOIN places USING (id) WHERE id = ?",
    id,
  );
  if (!self) return [];
  const elsewhere = "SELECT 1 FROM messages JOIN places USING (id) WHERE sender = ? AND id > ? AND thread <> ? LIMIT 1";
  if (db.get(elsewhere, self.sender, BigInt(id), self.thread)) return null;
  const first = db.get<{ sender: number }>(
    `SELECT m.sender FROM places p INDEXED BY places_thread CROSS JOIN messages m ON m.id = p.id
     WHERE p.thread = ? AND ${within("p.id", account)}
     ORDER BY (SELECT ${ARRIVAL} FROM details WHERE id = p.id), m.sender = ? LIMIT 1`,
    self.thread,
    self.sender,
  );
  // Whoever started the conversation is no newcomer to it.
  if (first?.sender === self.sender) return null;
  // What the newcomer wrote cannot introduce the newcomer.
  const earlier = db.all<{ bulk: number; people: string }>(
    `SELECT m.bits & ${BULK_BIT} AS bulk, s.address || ' ' || h.recipients AS people
     FROM places p INDEXED BY places_thread CROSS JOIN messages m ON m.id = p.id
     CROSS JOIN senders s ON s.id = m.sender CROSS JOIN headers h ON h.id = p.id
     WHERE p.thread = ? AND ${within("p.id", account)} AND m.shelf <> ${GONE} AND m.sender <> ?
       AND (SELECT ${ARRIVAL} FROM details WHERE id = p.id) <= (SELECT ${ARRIVAL} FROM details WHERE id = ?)
     LIMIT 100`,
    self.thread,
    self.sender,
    BigInt(id),
  );
  if (earlier.some(({ bulk }) => bulk)) return null;
  return earlier.flatMap(({ people }) => people.toLowerCase().match(/[^\s<>",]+@[^\s<>",]+/g) ?? []);
}
