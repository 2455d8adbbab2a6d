import { Failure } from "../../failure.ts";
import { formatAddress } from "../../mail/address.ts";
import type { Draft, Outgoing } from "../../mail/draft.ts";
import type { Address } from "../../mail/message.ts";
import { parseMessage } from "../../mail/parse.ts";
import { revealed } from "../../printable.ts";
import type { Afterwards } from "./afterwards.ts";

const FORMAT = 1;

export interface Parcel {
  message: Outgoing;
  afterwards: Afterwards;
}

/** One line of JSON, then the exact MIME. The files are not kept twice: they come back out of the MIME. */
export function packParcel({ message: { mime, draft, ...rest }, afterwards }: Parcel): Buffer {
  const head = JSON.stringify({ format: FORMAT, draft: { ...draft, attachments: [] }, rest, afterwards });
  return Buffer.concat([Buffer.from(`${head}\n`), mime]);
}

export async function unpackParcel(bytes: Buffer): Promise<Parcel> {
  const end = bytes.indexOf("\n");
  const { format, draft, rest, afterwards } = JSON.parse(bytes.toString("utf8", 0, end));
  if (format !== FORMAT)
    throw new Failure("storage_error", "A newer Postwright held this message", "Decide it with that version");
  const mime = bytes.subarray(end + 1);
  const { attachments } = await parseMessage(mime);
  return { message: { ...rest, mime, draft: { ...draft, attachments } }, afterwards };
}

/** All that a person needs to decide: every recipient, the files, and then the text, which cannot pose as either. */
export function describeForApproval(draft: Draft): string {
  const people = (label: string, list: Address[]) =>
    list.length > 0 ? [`${label}: ${list.map(formatAddress).join(", ")}`] : [];
  const head = [
    ...people("From", [draft.from]),
    ...people("To", draft.to),
    ...people("Cc", draft.cc),
    ...people("Bcc", draft.bcc),
    ...people("Reply-To", draft.replyTo),
    `Subject: ${draft.subject}`,
    ...draft.attachments.map(({ name, size }) => `File: ${name} (${size.toLocaleString("en")} bytes)`),
  ].map((line) => line.replace(/\s/g, " "));
  const html = draft.html === null ? [] : ["", "HTML version:", draft.html];
  return revealed([...head, "", draft.text, ...html].join("\n"));
}

/** Thrown through an action to the door, which asks a person and runs the call again with their answer. */
export class ApprovalNeeded extends Error {
  constructor(
    readonly token: string,
    readonly question: string,
  ) {
    super("Approval needed");
  }
}
