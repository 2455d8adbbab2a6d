import type { ImapAttribute, ImapAttributeList } from "imapflow/lib/handler/types.js";

const TOKEN =
  / ?(?:([()])|"((?:[^"\\]|\\["\\])*)"|\{\d+\}\r\n|([\w$\\.-]+)(?:\[([\w.]*)[^[\]{]*\](?:<\d+>)?)?(?=[ )]))/y;
const SECTIONED = /^(BODY|BINARY\.SIZE)$/i;
const LONGEST = 100_000;

/**
 * A shortcut for the ordinary FETCH response, of which a first sync reads two for each message.
 * It alone reads deeply nested structures.
 * It gives what imapflow's parser would, but of a section only the first word; null for anything unusual.
 */
export function quickParse(text: string, literals: Buffer[]): ImapAttributeList | null {
  if (text.length > LONGEST) return null;
  const top: ImapAttribute[] = [];
  const open: ImapAttribute[][] = [];
  let list = top;
  let literal = 0;
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < text.length; ) {
    const token = TOKEN.exec(text);
    if (!token) return null;
    const [, bracket, quoted, atom, section] = token;
    if (bracket === "(") {
      open.push(list);
      const inner: ImapAttribute[] = [];
      list.push(inner);
      list = inner;
    } else if (bracket) {
      const outer = open.pop();
      if (!outer) return null;
      list = outer;
    } else if (quoted !== undefined) {
      list.push({ type: "STRING", value: quoted.includes("\\") ? quoted.replace(/\\(.)/g, "$1") : quoted });
    } else if (atom === undefined) list.push({ type: "LITERAL", value: literals[literal++] });
    else if (section !== undefined) {
      // Elsewhere brackets are part of a name, as in the label Tax[2024].
      if (!SECTIONED.test(atom)) return null;
      list.push({ type: "ATOM", value: atom, section: [{ type: "ATOM", value: section }] });
    } else list.push(atom.length === 3 && atom.toUpperCase() === "NIL" ? null : { type: "ATOM", value: atom });
  }
  return open.length || literal !== literals.length ? null : top;
}
