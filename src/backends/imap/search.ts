import { garbled } from "./failures.ts";
import { codesOf, dataOf, type Reply } from "./protocol/response.ts";
import type { Piece } from "./protocol/syntax.ts";
import { ascending } from "./protocol/uid-set.ts";
import type { Session, View } from "./session.ts";

export interface Hits {
  view: View;
  uids: number[];
  /** The server has put them in the order of their dates, oldest first. */
  sorted: boolean;
}

/** The server takes no search text outside ASCII. */
export class CharsetRefused extends Error {}

export const numbersOf = (text: string): number[] => (text.replace(/\(.*/, "").match(/\d+/g) ?? []).map(Number);

const needsUtf8 = (keys: Piece[]) => keys.some((key) => typeof key !== "string" && key.some((byte) => byte > 127));

function hitsOf(session: Session, replies: Reply[], type: string): number[] {
  // An empty result may come with no response at all (iCloud), but never in a form that was not asked for.
  if (dataOf(replies, "ESEARCH").length) throw garbled(session.server);
  return dataOf(replies, type).flatMap(({ text }) => numbersOf(text));
}

async function sort(session: Session, mailbox: string, keys: Piece[]): Promise<Hits | null> {
  const { view, replies } = await session.read(mailbox, [["UID SORT (DATE) UTF-8 ", ...keys]]);
  return replies[0]?.ok ? { view, uids: hitsOf(session, replies, "SORT"), sorted: true } : null;
}

/** Every match, however many commands the server's limit on one makes that. */
export async function search(session: Session, mailbox: string, keys: Piece[], byDate = false): Promise<Hits> {
  const sorted = byDate && session.quirks.sort && (await sort(session, mailbox, keys));
  if (sorted) return sorted;

  const utf8 = needsUtf8(keys);
  let uids: number[] = [];
  let first: View | undefined;
  for (let below = Number.POSITIVE_INFINITY; ; ) {
    const range = Number.isFinite(below) ? `UID 1:${below - 1} ` : "";
    const { view, replies } = await session.read(mailbox, [
      [`UID SEARCH ${utf8 ? "CHARSET UTF-8 " : ""}${range}`, ...keys],
    ]);
    const [reply] = replies as [Reply];
    if (utf8 && !reply.ok && /charset|^Command Argument Error|8.?bit|parse/i.test(reply.text))
      throw new CharsetRefused();
    session.assertOk(replies, `search ${mailbox}`);
    first ??= view;
    uids = uids.concat(hitsOf(session, replies, "SEARCH"));

    // RFC 9738: the server went from the newest message down to this UID, and stopped.
    const limit = codesOf(reply, "MESSAGELIMIT")[0];
    const reached = limit === undefined ? 1 : Number(limit.split(" ")[1]);
    if (view.validity !== first.validity || !(reached < below)) throw garbled(session.server);
    if (reached <= 1) return { view, uids: ascending(uids), sorted: false };
    below = reached;
  }
}

/** Every UID in the mailbox, those marked for deletion too. A full mailbox never passes for an empty one. */
export async function allUids(session: Session, mailbox: string): Promise<Hits> {
  const hits = await search(session, mailbox, ["ALL"]);
  if (hits.uids.length || !hits.view.exists) return hits;
  const { view, replies } = await session.read(mailbox, ["UID SEARCH ALL"], "sync");
  const emptied = !view.exists || dataOf(replies, "EXPUNGE").length > 0;
  if (!emptied && !hitsOf(session, replies, "SEARCH").length) throw garbled(session.server);
  return search(session, mailbox, ["ALL"]);
}
