import { expect, test } from "vitest";
import { hasBinaryPart } from "./transfer.ts";

const BINARY = "Content-Transfer-Encoding: binary";

test.each([
  [`Content-Type: image/png\n${BINARY}\n\nPNG`, true],
  [`Content-Type: multipart/mixed; boundary=b\n\n--b\r\n${BINARY}\r\nContent-Type:\r\n audio/wav\r\n\r\nRIFF`, true],
  [`Content-Type: text/plain\n${BINARY}\n\nHello`, false],
  [`Content-Type: multipart/mixed; boundary=b\n${BINARY}\n\n--b\nContent-Type: image/png\n\nUE5H`, false],
  [`Subject: Headers\n\nMine says\n${BINARY}`, false],
])("whether %j has a part whose line ends must stay: %s", (raw, expected) => {
  expect(hasBinaryPart(Buffer.from(raw))).toBe(expected);
});
