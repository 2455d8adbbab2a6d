import { Failure } from "../../failure.ts";
import { formatAddress } from "../../mail/address.ts";
import { withHeaders } from "../../mail/compose/build-mime.ts";
import type { Draft, Outgoing } from "../../mail/compose/draft.ts";
import type { Address } from "../../mail/message.ts";
import { parseMessage } from "../../mail/mime/parse.ts";
import { timeWithZone } from "../../mail/time/future.ts";
import { revealed } from "../../text/printable.ts";
import type { FollowUp } from "./follow-up.ts";
import type { Request } from "./request.ts";

const FORMAT = 1;

export interface OutboxItem {
  message: Outgoing;
  followUp: FollowUp;
  /** What the checks before sending found, for the person who approves. */
  warnings?: string[];
  /** When to send it, if not at once. */
  sendAt?: number;
  /** The email_ids in its thread when it was scheduled. */
  thread?: string[];
  /** Set where it is no mail that waits. `message` then only describes the request. */
  request?: Request;
}

export interface HeldMail {
  id: string;
  /** The account's name. */
  account: string;
  created: number;
  expires: number;
  /** Of a request, the subject is its question and the text its details, and there is no recipient. */
  draft: Draft;
  /** What the checks before sending found, and why it is held again if it is. */
  warnings: string[];
  /** Approving schedules it for this time. */
  sendAt?: number;
  /** Set where a rule or an unsubscribe batch waits, and no mail. It cannot be kept as a draft. */
  request?: Pick<Request, "kind" | "question" | "verb" | "lines">;
}

/** One line of JSON, whose keys are a stored format, then the exact MIME. The files are not kept twice: they come back out of the MIME. */
export function packHeld({ message: { mime, draft, ...rest }, followUp, ...more }: OutboxItem): Buffer {
  const head = JSON.stringify({
    format: FORMAT,
    draft: { ...draft, attachments: [] },
    rest,
    afterwards: followUp,
    more,
  });
  return Buffer.concat([Buffer.from(`${head}\n`), mime]);
}

export async function unpackHeld(bytes: Buffer): Promise<OutboxItem> {
  const end = bytes.indexOf("\n");
  const { format, draft, rest, afterwards: followUp, more } = JSON.parse(bytes.toString("utf8", 0, end));
  if (format !== FORMAT)
    throw new Failure("storage_error", "A newer Postwright held this message", "Decide it with that version");
  const mime = bytes.subarray(end + 1);
  const attachments = mime.length > 0 ? (await parseMessage(mime)).attachments : [];
  return { message: { ...rest, mime, draft: { ...draft, attachments } }, followUp, ...more };
}

/** The same message with another Date. */
export function redated(item: OutboxItem, date: number): OutboxItem {
  const { message } = item;
  if (date === message.draft.date) return item;
  const mime = withHeaders(message.mime, { Date: new Date(date).toUTCString().replace("GMT", "+0000") });
  return { ...item, message: { ...message, mime, draft: { ...message.draft, date } } };
}

/** All that a person needs to decide: every recipient, the files, and then the text, which cannot pose as either. */
export function describeForApproval(
  draft: Draft,
  { warnings = [], sendAt, request }: Partial<Pick<HeldMail, "warnings" | "sendAt" | "request">> = {},
): string {
  if (request) return revealed(request.lines.map((line) => line.replace(/\s/g, " ")).join("\n"));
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
    ...(sendAt ? [`Send at: ${timeWithZone(sendAt)}`] : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].map((line) => line.replace(/\s/g, " "));
  const html = draft.html === null ? [] : ["", "HTML version:", draft.html];
  return revealed([...head, "", draft.text, ...html].join("\n"));
}

/** Thrown through an action to the door, which asks a person and runs the call again with their answer. */
export class ApprovalNeeded extends Error {
  constructor(
    readonly token: string,
    readonly question: string,
    readonly held: HeldMail,
  ) {
    super("Approval needed");
  }
}
