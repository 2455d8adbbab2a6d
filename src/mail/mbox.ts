import { type StoredMessage, senderOf } from "./email.ts";
import { hasBinaryPart } from "./mime/transfer.ts";

/** One message of an mbox file, in the mboxrd form, whose quoting of `From ` lines can be reversed. */
export function mboxEntry(email: StoredMessage, raw: Buffer): Buffer {
  const [weekday, day = "", month, year, time] = new Date(email.received).toUTCString().split(/,? /);
  const sender = senderOf(email).replace(/[^!-~]/g, "") || "MAILER-DAEMON";
  const bytes = raw.toString("latin1");
  const text = (hasBinaryPart(raw) ? bytes : bytes.replaceAll("\r\n", "\n")).replace(/(?<=^|\n)>*From /g, ">$&");
  const separator = `From ${sender} ${weekday} ${month} ${day.replace(/^0/, " ")} ${time} ${year}`;
  return Buffer.from(`${separator}\n${text}${text.endsWith("\n") ? "" : "\n"}\n`, "latin1");
}
