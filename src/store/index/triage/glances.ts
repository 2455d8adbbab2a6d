import { addressKey } from "../../../mail/address.ts";
import { FLAGGED, SEEN } from "../../../mail/email.ts";
import type { Glance } from "../../../mail/triage/overview/glance.ts";
import type { Database } from "../../sqlite.ts";
import { ARRIVAL, kindInBits } from "../kind-bits.ts";
import type { Scope } from "../mail-index.ts";
import { within } from "../row-id.ts";
import { FLAG_BITS } from "../schema.ts";
import { Compiler, mailboxSetsOf } from "../search/compile.ts";
import { rowsAsJson } from "./correspondence.ts";

type Row = [
  emailId: string,
  thread: number,
  setId: number,
  bits: number,
  date: number,
  sender: number,
  list: string,
  subject: string,
];

const bitOf = (flag: string) => FLAG_BITS.get(flag.toLowerCase()) ?? 0;

/** The newest `limit` messages of a scope that arrived, or are dated, since a time. No message is parsed for it. */
export function glancesSince(db: Database, account: number, scope: Scope, since: number, limit: number): Glance[] {
  const sql = new Compiler(db, account);
  const time = sql.bind(since);
  const rows = rowsAsJson<Row>(
    db,
    "json_array(p.email_id, p.thread, m.shelf, m.bits, m.date, m.sender, h.list, h.subject)",
    `FROM (SELECT m.* FROM (
         SELECT id FROM details INDEXED BY details_arrival WHERE ${ARRIVAL} >= ${time} AND ${within("+id", account)}
         UNION SELECT id FROM messages WHERE ${within("id", account, since)} AND date >= ${time}) recent
       CROSS JOIN messages m ON m.id = recent.id
       WHERE +m.shelf IN (${mailboxSetsOf(db, account, scope.mailboxes)}) AND ${sql.condition(scope.query)}
       ORDER BY recent.id LIMIT ${limit}) m
     CROSS JOIN places p ON p.id = m.id CROSS JOIN headers h ON h.id = m.id`,
    ...sql.values,
  );
  const senders = new Map(
    rowsAsJson<[number, string, string]>(
      db,
      "json_array(s.id, s.folded, s.address)",
      "FROM json_each(?) j CROSS JOIN senders s ON s.id = j.value",
      JSON.stringify([...new Set(rows.map((row) => row[5]))]),
    ).map(([id, from, address]) => [id, { from, sender: addressKey(address) }]),
  );
  const sets = new Map<number, string[]>();
  for (const { setId, name } of db.all<{ setId: number; name: string }>(
    "SELECT shelf AS setId, name FROM shelved WHERE account = ?",
    account,
  ))
    sets.set(setId, [...(sets.get(setId) ?? []), name]);
  const [seen, flagged] = [bitOf(SEEN), bitOf(FLAGGED)];
  return rows.map(([emailId, thread, setId, bits, date, id, list, subject]) => ({
    emailId,
    thread,
    mailboxes: sets.get(setId) ?? [],
    kind: kindInBits(bits),
    sender: senders.get(id)?.sender ?? "",
    from: senders.get(id)?.from ?? "",
    list,
    subject,
    date,
    seen: (bits & seen) !== 0,
    flagged: (bits & flagged) !== 0,
  }));
}
