// About how many bytes the parts of an overview take with `--brief`, so that a first page can be cut to size.
import { formatAddress } from "../../mail/address.ts";
import type { Entry } from "../../mail/triage/overview/mail.ts";

/** Ids, dates and the names of fields. */
const FRAME = { entry: 150, line: 65, invitation: 110, bounce: 200 };
const SNIPPET = 200;
const IN_A_LINE = 100;

const bytesOf = (...texts: (string | null | undefined)[]) => Buffer.byteLength(texts.join("  "));

export function entrySize({ mail, reason, asks, promise, bounce }: Entry): number {
  const { subject, from, to, cc, text, attachments, invitation } = mail.message;
  const recipients = [...to, ...cc];
  const people = [...(from ? [from] : []), ...(mail.mine || recipients.length > 1 ? recipients : [])];
  const said = asks || promise || bounce || invitation ? [asks, promise] : [text.slice(0, SNIPPET)];
  return (
    FRAME.entry +
    bytesOf(subject, reason, ...said, ...people.map(formatAddress), ...attachments.map(({ name }) => name)) +
    bytesOf(...mail.cautions) +
    (invitation ? FRAME.invitation + bytesOf(subject) : 0) +
    (bounce ? FRAME.bounce : 0)
  );
}

export function lineSize({ mail: { message, cautions } }: Entry): number {
  const { subject, from, text } = message;
  return FRAME.line + bytesOf(subject?.slice(0, IN_A_LINE), from?.address, text.slice(0, IN_A_LINE), ...cautions);
}

/** How many of the first items fit into so many bytes. */
export function countWithin<T>(items: T[], sizeOf: (item: T) => number, bytes: number): number {
  let left = bytes;
  const over = items.findIndex((item) => {
    left -= sizeOf(item);
    return left < 0;
  });
  return over < 0 ? items.length : over;
}
