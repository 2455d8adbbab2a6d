import type { Placement, Ref } from "../../../mail/email.ts";
import type { Link } from "../account.ts";
import { garbled } from "../failures.ts";
import { any, key, spell, toSearches } from "../keys.ts";
import { dataOf, textOf } from "../protocol/response.ts";
import { type Row, rowsOf } from "../protocol/rows.ts";
import { type Batch, refOf } from "../refs.ts";
import { numbersOf } from "../search.ts";
import { liveRows, placementOf } from "../stat.ts";

export const IDENTITY = "X-GM-MSGID";

export const identityOf = (row: Row | undefined): string => textOf(row?.get(IDENTITY));

/** Where these messages stand in a store, by Gmail's own ids. */
export async function locate(link: Link, store: string, identities: string[]): Promise<Map<string, Placement>> {
  const { session } = link;
  const keys = identities.filter((id) => /^\d+$/.test(id)).map((id) => key(IDENTITY, id));
  if (!keys.length) return new Map();
  const commands = toSearches(any(...keys)).searches.map((each) => ["UID SEARCH ", ...spell(each)]);
  const { view, replies } = await session.read(store, commands, "sync");
  const uids = dataOf(session.assertOk(replies, `search ${store}`), "SEARCH").flatMap(({ text }) => numbersOf(text));
  const rows = uids.length ? await liveRows(link, { ...view, uids }, IDENTITY) : [];
  return new Map([...rows].map(([uid, row]) => [identityOf(row), placementOf(link, view, uid, row)]));
}

/** The ref of the message that has this UID in this folder. On Gmail, a label's UID is not the store's. */
export async function inStore(link: Link, folder: Omit<Batch, "uids">, uid: number): Promise<Ref | null> {
  const { gmail, session } = link;
  if (!gmail || gmail.stores.includes(folder.mailbox)) return refOf(folder, uid);
  const { replies } = await session.read(folder.mailbox, session.fetches([uid], IDENTITY));
  const rows = rowsOf(session.assertOk(replies, `read ${folder.mailbox}`));
  if (rows.garbled) throw garbled(session.server);
  const identity = identityOf(rows.byUid.get(uid));
  return (await locate(link, gmail.all, [identity])).get(identity)?.ref ?? null;
}
