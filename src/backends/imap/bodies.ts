import { batches, groupBy } from "../../batches.ts";
import { textParts } from "../../mail/parts.ts";
import type { Depth } from "../backend.ts";
import { bytesIn, numberIn, type Row } from "./protocol/rows.ts";
import type { Session } from "./session.ts";
import { base64Size, leavesOf, type ServerPart, TAIL_BYTES } from "./structure.ts";

/** HTML often begins with pages of styles. */
const SNIPPET_BYTES = { plain: 4096, html: 32_768 };
const ITEMS_PER_COMMAND = 20;

/** What is to be downloaded of one message. */
export interface Plan {
  uid: number;
  texts: ServerPart[];
  /** Attachments whose decoded size the structure does not give. */
  measured: ServerPart[];
}

export function planOf(uid: number, root: ServerPart, depth: Depth): Plan {
  if (depth === "headers") return { uid, texts: [], measured: [] };
  const texts = (textParts(root) as ServerPart[]).filter((part) => part.encodedSize > 0);
  const others = depth === "text" ? leavesOf(root).filter((part) => part.encodedSize > 0 && !texts.includes(part)) : [];
  return { uid, texts, measured: others.filter(({ encoding }) => /^(base64|quoted-printable)$/.test(encoding)) };
}

export const textBytes = ({ texts }: Plan): number => texts.reduce((sum, part) => sum + part.encodedSize, 0);

/** Messages that need the same items share a command, and all the commands share a round trip. */
export function commandsFor(session: Session, plans: Plan[], depth: Depth): string[] {
  const text = ({ path, type }: ServerPart) =>
    `BODY.PEEK[${path}]${depth === "snippet" ? `<0.${SNIPPET_BYTES[type === "text/html" ? "html" : "plain"]}>` : ""}`;
  const tail = ({ path, encodedSize }: ServerPart) =>
    `BODY.PEEK[${path}]<${Math.max(0, encodedSize - TAIL_BYTES)}.${TAIL_BYTES}>`;
  const wishes = plans.flatMap(({ uid, texts, measured }) => {
    const tails = measured.filter(({ encoding }) => encoding === "base64").map(tail);
    const sizes = measured
      .filter(({ encoding }) => encoding !== "base64" && session.capabilities.has("BINARY"))
      .map(({ path }) => `BINARY.SIZE[${path}]`);
    // Apart, so that a size which the server cannot work out does not cost the text.
    return [texts.map(text), tails, sizes]
      .flatMap((items) => [...batches(items, ITEMS_PER_COMMAND)])
      .map((items) => ({ uid, items: items.join(" ") }));
  });
  return [...groupBy(wishes, ({ items }) => items)].flatMap(([items, group]) =>
    session.fetches(
      group.map(({ uid }) => uid),
      items,
    ),
  );
}

/** The text parts by path, or null if the server withheld one. Corrects the attachments' sizes on the way. */
export function bodiesOf({ texts, measured }: Plan, row: Row | undefined): Map<string, Buffer> | null {
  for (const part of measured) {
    const tail = bytesIn(row, part.path);
    if (tail?.length) part.size = base64Size(part.encodedSize, tail);
    else if (row) part.size = numberIn(row, `BINARY.SIZE[${part.path}]`) || part.size;
  }
  const bodies = new Map<string, Buffer>();
  for (const { path } of texts) {
    const body = bytesIn(row, path);
    if (!body?.length) return null;
    bodies.set(path, body);
  }
  return bodies;
}
