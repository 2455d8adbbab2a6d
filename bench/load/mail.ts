import { MIB } from "../../src/limits.ts";
import { message } from "../../test/support/messages.ts";

const LINE = "Grüße from the boiler room, where line after line says much the same thing 予定\r\n";

export const prose = (bytes: number) => LINE.repeat(Math.floor(bytes / Buffer.byteLength(LINE)));

/** A message of this size that is all text. */
export const longText = (mib: number) =>
  Buffer.from(
    `From: ada@example.com\r\nSubject: ${mib} MiB of text\r\nMessage-ID: <text-${mib}@example.com>\r\n` +
      `Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: 8bit\r\n\r\n${prose(mib * MIB)}`,
  );

/** A message of this size that is nearly all one file, in base64. */
export const withFile = (mib: number) =>
  message({
    subject: `${mib} MiB with a file`,
    files: [{ name: "big.bin", content: Buffer.alloc(Math.floor((mib * MIB * 57) / 78), "postwright") }],
  });

export const many = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));
