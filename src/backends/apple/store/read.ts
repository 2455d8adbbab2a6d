import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { isFailure } from "../../../failure.ts";
import { assertReadableSize } from "../../../limits.ts";
import { oneLine } from "../../../mail/characters.ts";
import { DRAFT, type StoredMessage } from "../../../mail/email.ts";
import type { Address, Envelope, MessageContent } from "../../../mail/message.ts";
import { leavesOf } from "../../../mail/mime/body-parts.ts";
import { bodiesOf } from "../../../mail/mime/contents.ts";
import { envelopeOf, messageIdsIn } from "../../../mail/mime/envelope.ts";
import { readFields } from "../../../mail/mime/fields.ts";
import { assembleMessage, partsToRead } from "../../../mail/mime/parts.ts";
import { splitMessage } from "../../../mail/mime/split.ts";
import type { Depth } from "../../backend.ts";
import { notFound, overLimit } from "../../outcome.ts";
import { DetachedParts, notDownloaded } from "./detached.ts";
import { readEmlx, readEmlxHeader } from "./emlx.ts";
import { diskFailure, isAbsent } from "./location.ts";
import { placementOf, type Row, type Store } from "./store.ts";

const NOT_DOWNLOADED = "Mail has not downloaded this message, so its text is missing. Open it in Mail to fetch it.";

/** Null where there is no file. Mail may replace a partial file by a whole one, or move it, between look and read. */
export async function withFile<T>(store: Store, row: Row, read: (path: string) => Promise<T>): Promise<T | null> {
  for (let attempt = 0; attempt < 2; attempt++) {
    const path = store.files.find(row);
    if (!path) break;
    try {
      return await read(path);
    } catch (error) {
      if (!isAbsent(error)) throw diskFailure(error, path);
    }
  }
  if (!store.withIds([row.id])[0]) throw notFound(row.ref);
  return null;
}

/** A partial file with no emptied part and no body is one of which Mail fetched only the header. */
const isHeaderOnly = (path: string, raw: Buffer) =>
  path.endsWith(".partial.emlx") &&
  !raw.includes("X-Apple-Content-Length") &&
  !/\r\n\r\n\s*\S/.test(raw.toString("latin1"));

/** Whether Mail has the message's text on disk, be it readable or not. */
export async function hasBody(store: Store, row: Row): Promise<boolean> {
  return !(await readStored(store, row, "text")).message.warnings.includes(NOT_DOWNLOADED);
}

export async function readRaw(store: Store, row: Row): Promise<Buffer> {
  const raw = await withFile(store, row, async (path) => {
    const message = readEmlx(path);
    if (isHeaderOnly(path, message)) return null;
    return path.endsWith(".partial.emlx") ? new DetachedParts(path).restore(message) : message;
  });
  if (!raw) throw notDownloaded("this message");
  return raw;
}

/** The message in one .emlx file, without reading the attachments that lie beside it. */
export async function readMessage(path: string, extent: "none" | "whole"): Promise<MessageContent> {
  const raw = readEmlx(path);
  const { header, root, leaves } = await splitMessage(raw);
  const bodies = bodiesOf(leaves);
  const missing = new Set<string>();
  if (path.endsWith(".partial.emlx")) {
    const parts = new DetachedParts(path);
    const detached = leavesOf(root).flatMap((part) => {
      const leaf = leaves.get(part.path);
      const found = leaf && parts.describe(part, leaf);
      return found ? [{ part: Object.defineProperty(part, "size", { value: found.size }), ...found }] : [];
    });
    const { texts, wrappers, calendars } = partsToRead(root);
    const wanted = extent === "whole" ? [...texts, ...wrappers, ...calendars] : wrappers;
    for (const { part, file, encoded, size } of detached) {
      if (!file) missing.add(part.path);
      bodies.delete(part.path);
      if (!file || !wanted.includes(part)) continue;
      assertReadableSize(size);
      bodies.set(part.path, readFileSync(file));
      if (!encoded) part.encoding = "binary";
    }
  }
  const textless = isHeaderOnly(path, raw) || partsToRead(root).texts.some((part) => missing.has(part.path));
  const message = await assembleMessage(header, root, bodies, textless ? "none" : extent);
  if (textless) message.warnings.push(NOT_DOWNLOADED);
  else if (missing.size)
    message.warnings.push(`Mail has not downloaded ${missing.size} of this message's attachments.`);
  return message;
}

/** A listing is often followed by the same listing, or by reading one of its messages. */
const recent = new Map<string, MessageContent>();
const RECENT = { messages: 64, bytes: 256 * 1024 };

async function readRecent(path: string, extent: "none" | "whole"): Promise<MessageContent> {
  const { ino, size, mtimeMs } = statSync(path);
  // A partial file's attachments can arrive without it changing.
  if (size > RECENT.bytes || path.endsWith(".partial.emlx")) return readMessage(path, extent);
  const key = `${ino} ${size} ${mtimeMs} ${extent} ${path}`;
  const message = recent.get(key) ?? (await readMessage(path, extent));
  recent.delete(key);
  recent.set(key, message);
  if (recent.size > RECENT.messages) recent.delete(recent.keys().next().value as string);
  return { ...message, warnings: [...message.warnings] };
}

export async function readStored(store: Store, row: Row, depth: Depth): Promise<StoredMessage> {
  const draft = row.flags.includes(DRAFT);
  let message: MessageContent;
  try {
    const extent = depth === "headers" && !draft ? "none" : "whole";
    message = (await withFile(store, row, (path) => readRecent(path, extent))) ?? stub(store, row, NOT_DOWNLOADED);
  } catch (error) {
    if (!isFailure(error, "unreadable", "limit_exceeded")) throw error;
    const warning = `The text of this message could not be read: ${error.reason}.`;
    message = { ...stub(store, row, warning), ...readEnvelope(store, row), ...overLimit(error) };
  }
  const fingerprint = draft && message.extent === "whole" ? fingerprintOf(message) : undefined;
  return { ...placementOf(row), fingerprint, number: row.id, received: row.received, size: row.size, message };
}

/** A fingerprint of a draft, which stays the same when Mail saves it again. */
export function fingerprintOf({ from, to, cc, bcc, subject, inReplyTo, text, attachments }: MessageContent): string {
  const files = attachments.map(({ name }) => name);
  const content = JSON.stringify([from?.address, to, cc, bcc, subject, inReplyTo, text, files]);
  return createHash("sha256").update(content).digest("base64url").slice(0, 22);
}

/** The header in the message's file; null where there is none to read. */
export function readHeader(store: Store, row: Row): Buffer | null {
  const path = store.files.find(row);
  try {
    return path ? readEmlxHeader(path) : null;
  } catch (error) {
    if (isAbsent(error) || isFailure(error, "unreadable")) return null;
    throw diskFailure(error, path ?? store.index.path);
  }
}

function readEnvelope(store: Store, row: Row): Envelope | null {
  const header = readHeader(store, row);
  return header && envelopeOf(readFields(header));
}

export function messageIdOf(store: Store, row: Row): string | null {
  return messageIdsIn(row.messageId ?? "")[0] ?? readEnvelope(store, row)?.messageId ?? null;
}

/** All that the index knows of a message whose file is missing or damaged. */
function stub(store: Store, row: Row, warning: string): MessageContent {
  const people = store.index.all<{ type: number; name: string | null; address: string | null }>(
    `SELECT p.type, a.comment AS name, a.address FROM (
      SELECT type, position, address FROM recipients WHERE message = ?
      UNION ALL SELECT -1, 0, sender FROM messages WHERE ROWID = ?
    ) p JOIN addresses a ON a.ROWID = p.address ORDER BY p.position`,
    row.id,
    row.id,
  );
  const of = (type: number): Address[] =>
    people
      .filter((person) => person.type === type)
      .map(({ name, address }) => ({ name: oneLine(name ?? ""), address: oneLine(address ?? "") }));
  const sql = "SELECT name FROM attachments WHERE message = ? AND name <> '' ORDER BY ROWID";
  const names = store.index.has("attachments.name") ? store.index.column<string>(sql, row.id).map(oneLine) : [];
  return {
    ...envelopeOf([]),
    messageId: messageIdsIn(row.messageId ?? "")[0] ?? null,
    subject: oneLine(row.subject) || null,
    from: of(-1)[0] ?? null,
    to: of(0),
    cc: of(1),
    bcc: of(2),
    date: row.sent,
    text: "",
    extent: "none",
    attachments: [...new Set(names)].map((name) => ({
      name,
      mimeType: "application/octet-stream",
      size: 0,
      inline: false,
    })),
    warnings: [warning],
  };
}
