import { batches, groupBy } from "../../../batches.ts";
import { LIMITS, MIB } from "../../../limits.ts";
import type { MessageContent } from "../../../mail/message.ts";
import { leavesOf } from "../../../mail/mime/body-parts.ts";
import { bodiesOf } from "../../../mail/mime/contents.ts";
import { assembleMessage, type Part, partsToRead } from "../../../mail/mime/parts.ts";
import { splitMessage } from "../../../mail/mime/split.ts";
import { decodeTransfer } from "../../../mail/mime/transfer.ts";
import type { Depth } from "../../backend.ts";
import type { ImapSession } from "../connection/session.ts";
import { bytesIn, numberIn, type Row } from "../protocol/rows.ts";
import { base64Size, type ServerPart, TAIL_BYTES } from "./structure.ts";

const EXTENTS = { headers: "none", snippet: "start", text: "whole" } as const;
/** HTML often begins with pages of styles. */
const SNIPPET_BYTES = { plain: 4096, html: 32_768 };
/** A listing opens no larger wrapper, and names it as a file. */
const LISTED_WRAPPER_BYTES = 4 * MIB;
const ITEMS_PER_COMMAND = 12;
/** The section that is all of a message but its header. */
const BODY = "TEXT";

/** What is to be downloaded of one message. */
export interface Plan {
  uid: number;
  root: ServerPart;
  texts: ServerPart[];
  /** The files that are downloaded, at any depth whole: wrappers and a calendar. */
  whole: ServerPart[];
  /** The files whose names and sizes are asked for. */
  files: ServerPart[];
}

const levelsOf = ({ children }: ServerPart): number =>
  children.reduce((most, child) => Math.max(most, levelsOf(child) + 1), 0);

export function planOf(uid: number, root: ServerPart, size: number, depth: Depth): Plan {
  const leaves = leavesOf(root).filter((part) => part.encodedSize > 0 || part.unsized);
  // Our own splitter finds the parts where the server does not: past a misspelt boundary, or past its own depth limit.
  const unsplit = (!leaves.length && root.children.length > 0) || levelsOf(root) >= LIMITS.mimeDepth - 1;
  const unsized = leaves.some((part) => part.unsized);
  if ((unsplit || unsized) && depth === "text" && size < 4 * MIB) {
    return { uid, root, texts: [{ ...root, path: BODY, encodedSize: size }], whole: [], files: [] };
  }
  if (unsplit && depth === "headers") return { uid, root, texts: [], whole: [], files: [] };
  const wanted = partsToRead(root);
  const among = (parts: Part[]) => {
    const set = new Set(parts);
    return leaves.filter((part) => set.has(part));
  };
  const texts = depth === "headers" ? [] : among(wanted.texts);
  const whole = among([...wanted.wrappers, ...(depth === "headers" ? [] : wanted.calendars)]).filter(
    (part) =>
      (part.unsized ? size : part.encodedSize) <= (depth === "text" ? LIMITS.messageBytes : LISTED_WRAPPER_BYTES),
  );
  const read = new Set(texts);
  return { uid, root, texts, whole, files: depth === "text" ? leaves.filter((part) => !read.has(part)) : whole };
}

export const textBytes = ({ texts, whole }: Plan): number =>
  [...texts, ...whole].reduce((sum, part) => sum + part.encodedSize, 0);

/** Messages that need the same items share a command, and all the commands share a round trip. */
export function commandsFor(session: ImapSession, plans: Plan[], depth: Depth): string[] {
  const text = ({ path, type, encodedSize, unsized }: ServerPart) => {
    if (depth === "snippet") return `BODY.PEEK[${path}]<0.${SNIPPET_BYTES[type === "text/html" ? "html" : "plain"]}>`;
    // One byte more than is read shows the reader that there is more.
    return `BODY.PEEK[${path}]${path !== BODY && (unsized || encodedSize > LIMITS.textBytes) ? `<0.${LIMITS.textBytes + 1}>` : ""}`;
  };
  const tail = ({ path, encodedSize }: ServerPart) =>
    `BODY.PEEK[${path}]<${Math.max(0, encodedSize - TAIL_BYTES)}.${TAIL_BYTES}>`;
  const wishes = plans.flatMap(({ uid, root, texts, whole, files }) => {
    const headers = files.filter((part) => part !== root).map(({ path }) => `BODY.PEEK[${path}.MIME]`);
    const tails = files
      .filter((part) => part.encoding === "base64" && !part.unsized && !whole.includes(part))
      .map(tail);
    const sizes = files
      .filter(({ encoding }) => encoding === "quoted-printable" && session.capabilities.has("BINARY"))
      .map(({ path }) => `BINARY.SIZE[${path}]`);
    // A separate command, so that a size which the server cannot work out does not cost the text.
    return [[...texts.map(text), ...whole.map(({ path }) => `BODY.PEEK[${path}]`)], [...headers, ...tails], sizes]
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

/** Whether the row holds every text part. A message that has just been expunged comes with empty ones. */
export const isComplete = ({ texts, whole }: Plan, row: Row | undefined): boolean =>
  [...texts, ...whole].every(({ path, unsized }) =>
    path === BODY || unsized ? bytesIn(row, path) : bytesIn(row, path)?.length,
  );

/** A file is fetched by its name, so that must come from the parser that will look for it, not from the server's. */
async function describe(part: ServerPart, row: Row, whole: boolean): Promise<void> {
  const header = bytesIn(row, `${part.path}.MIME`);
  if (header?.length) part.filename = (await splitMessage(header)).root.filename;
  const tail = bytesIn(row, part.path);
  if (!tail?.length) part.size = numberIn(row, `BINARY.SIZE[${part.path}]`) || part.size;
  else part.size = whole ? decodeTransfer(tail, part.encoding).length : base64Size(part.encodedSize, tail);
}

export async function assemble(
  plan: Plan,
  header: Buffer,
  row: Row | undefined,
  depth: Depth,
): Promise<MessageContent> {
  const body = bytesIn(row, BODY);
  if (body) {
    const { root, leaves } = await splitMessage(Buffer.concat([header, body]));
    return assembleMessage(header, root, bodiesOf(leaves), "whole");
  }
  if (row) for (const part of plan.files) await describe(part, row, plan.whole.includes(part));
  const bodies = new Map([...plan.texts, ...plan.whole].map(({ path }) => [path, bytesIn(row, path) as Buffer]));
  return assembleMessage(header, plan.root, bodies, EXTENTS[depth]);
}
