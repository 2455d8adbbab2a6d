import type { MessageStructureObject } from "imapflow";
import { parseBodystructure } from "imapflow/lib/tools.js";
import type { Part } from "../../../mail/mime/parts.ts";
import type { Value } from "../protocol/response.ts";

/** A part as BODYSTRUCTURE gives it. Its `size` is an estimate until `base64Size` or the server has a better one. */
export interface ServerPart extends Part {
  encodedSize: number;
  /** Some relays give NIL for the size. */
  unsized: boolean;
  children: ServerPart[];
}

/** Enough of a base64 part's end to hold a whole line and the last one. */
export const TAIL_BYTES = 2100;

function toPart(node: MessageStructureObject): ServerPart {
  const multipart = node.type.startsWith("multipart/") && !!node.childNodes;
  const encodedSize = node.size ?? 0;
  const encoding = node.encoding || "7bit";
  return {
    path: node.part ?? (multipart ? "" : "1"),
    type: /^.+\/.+$/.test(node.type) ? node.type : "text/plain",
    parameters: node.parameters ?? {},
    disposition: node.disposition || null,
    filename: node.dispositionParameters?.filename || node.parameters?.name || null,
    contentId: node.id?.trim().replace(/^<|>$/g, "") || null,
    encoding,
    encodedSize,
    unsized: !multipart && node.size === undefined,
    size: encoding === "base64" ? Math.floor((encodedSize * 57) / 78) : encodedSize,
    children: multipart ? (node.childNodes ?? []).map(toPart) : [],
  };
}

/** Null where the server gave none that can be read. */
export function structureOf(value: Value): ServerPart | null {
  try {
    return Array.isArray(value) ? toPart(parseBodystructure(value)) : null;
  } catch {
    return null;
  }
}

/** The decoded size of a base64 part from its last bytes: exact where its lines are of one length, as encoders write. */
export function base64Size(encodedSize: number, tail: Buffer): number {
  const text = tail.toString("latin1");
  const unseen = Math.max(0, encodedSize - tail.length);
  let digits = text.replace(/[^A-Za-z0-9+/]/g, "").length;
  const first = text.indexOf("\n");
  const second = text.indexOf("\n", first + 1);
  if (second < 0 || second - first <= 2) digits += unseen;
  else {
    const lineBytes = second - first;
    const breakBytes = text[second - 1] === "\r" ? 2 : 1;
    // The tail may begin between a CR and its LF.
    const split = unseen > 0 && first === 0 && breakBytes === 2 ? 1 : 0;
    digits += unseen - Math.floor(unseen / lineBytes) * breakBytes - split;
  }
  return Math.floor((digits * 3) / 4);
}
