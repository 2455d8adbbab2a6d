import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Failure } from "../../../failure.ts";
import { assertReadableSize, LIMITS } from "../../../limits.ts";
import { leavesOf } from "../../../mail/mime/body-parts.ts";
import type { Part } from "../../../mail/mime/parts.ts";
import { splitMessage } from "../../../mail/mime/split.ts";
import { withCrlf } from "../../../mail/mime/transfer.ts";
import { entriesOf } from "./location.ts";

/** Marks a part that Mail has emptied, and gives the length it had while encoded. */
const MARK = /^X-Apple-Content-Length:[ \t]*(\d*).*\r?\n/im;

type Leaf = { header: Buffer; body: Buffer };

export function notDownloaded(what: string): Failure {
  return new Failure(
    "not_downloaded",
    `Mail has not downloaded ${what}`,
    "Open the message in Mail, or set Download Attachments to All in Mail's account settings, then try again",
  );
}

/** The parts of one .partial.emlx file that Mail keeps apart from it. */
export class DetachedParts {
  private readonly id: string;

  constructor(private readonly emlx: string) {
    this.id = basename(emlx).split(".")[0] ?? "";
  }

  /** Null for a part that is still in the message. `size` is an estimate where `file` is missing. */
  describe(part: Part, leaf: Leaf, number = part.path): { file: string | null; encoded: boolean; size: number } | null {
    const declared = MARK.exec(leaf.header.toString("latin1"))?.[1];
    if (declared === undefined || leaf.body.toString("latin1", 0, 100).trim()) return null;
    // The file's name need not be the one in the header, so take the folder's only entry.
    const folder = join(dirname(this.emlx), "..", "Attachments", this.id, number);
    const [entry, other] = entriesOf(folder).filter((name) => name !== ".DS_Store");
    const decoded = entry && !other ? join(folder, entry) : null;
    const stat = decoded ? statSync(decoded, { throwIfNoEntry: false }) : undefined;
    // An empty file in place of a part that had bytes is a download under way.
    if (stat?.isFile() && (stat.size > 0 || Number(declared) <= 2)) {
      return { file: decoded, encoded: false, size: stat.size };
    }
    const size = Math.floor(Number(declared) * (part.encoding === "base64" ? 57 / 77 : 1));
    const old = join(dirname(this.emlx), `${this.id}.${number}.emlxpart`);
    return { file: statSync(old, { throwIfNoEntry: false })?.isFile() ? old : null, encoded: true, size };
  }

  /** The message with every part put back, or a failure. */
  async restore(raw: Buffer, prefix = "", budget = { bytes: raw.length }): Promise<Buffer> {
    const { root, leaves } = await splitMessage(raw);
    const pieces: Buffer[] = [];
    let copied = 0;
    for (const part of leavesOf(root)) {
      const leaf = leaves.get(part.path) as Leaf;
      const replacement = await this.refill(part, leaf, prefix + part.path, budget);
      if (!replacement) continue;
      const start = leaf.header.byteOffset - raw.byteOffset;
      pieces.push(raw.subarray(copied, start), replacement.header, replacement.body);
      copied = start + leaf.header.length + leaf.body.length;
      // An emptied part may share its empty line with the delimiter that follows.
      if (raw[copied] === 0x2d) pieces.push(Buffer.from("\r\n"));
    }
    return pieces.length ? Buffer.concat([...pieces, raw.subarray(copied)]) : raw;
  }

  private async refill(part: Part, leaf: Leaf, number: string, budget: { bytes: number }): Promise<Leaf | null> {
    const detached = this.describe(part, leaf, number);
    if (!detached) {
      const nested = part.type === "message/rfc822" && leaf.body.includes("X-Apple-Content-Length");
      if (!nested || number.split(".").length > LIMITS.mimeDepth) return null;
      return { header: leaf.header, body: await this.restore(leaf.body, `${number}.`, budget) };
    }
    if (!detached.file)
      throw notDownloaded(part.filename ? `the attachment "${part.filename}"` : "all of this message");
    budget.bytes += statSync(detached.file).size;
    assertReadableSize(budget.bytes);
    const content = readFileSync(detached.file);
    const fields = leaf.header.toString("latin1").replace(MARK, "").trimEnd();
    const header = (text: string) => Buffer.from(`${text.trimStart()}${text ? "\r\n" : ""}\r\n`, "latin1");
    if (detached.encoded || (part.type.startsWith("message/") && part.encoding !== "base64")) {
      return { header: header(fields), body: withCrlf(content) };
    }
    // Base64 keeps the file's bytes whatever encoding the part had.
    const unencoded = fields.replace(/(^|\r?\n)Content-Transfer-Encoding:.*/i, "");
    const encoded = part.encoding === "base64" ? fields : `${unencoded}\r\nContent-Transfer-Encoding: base64`;
    return { header: header(encoded), body: Buffer.from(content.toString("base64").replace(/.{76}(?!$)/g, "$&\r\n")) };
  }
}
