import { Failure } from "../failure.ts";
import { type Document, OPEN_IT_ELSEWHERE } from "./reading.ts";

const SIGNED_DATA = "2a864886f70d010702";
const CONSTRUCTED = 0x20;
const INDEFINITE = 0x80;

/** A BER value: bytes, or further values. */
interface Value {
  bytes: Buffer;
  children: Value[];
  end: number;
}

function readValue(data: Buffer, start: number): Value {
  const size = data.readUInt8(start + 1);
  const sizeBytes = size > INDEFINITE ? size - INDEFINITE : 0;
  let at = start + 2 + sizeBytes;
  const end = at + (sizeBytes > 0 ? data.readUIntBE(start + 2, sizeBytes) : size);
  if (!(data.readUInt8(start) & CONSTRUCTED)) return { bytes: data.subarray(at, end), children: [], end };
  const children: Value[] = [];
  while (size === INDEFINITE ? data.readUInt16BE(at) !== 0 : at < end) {
    const child = readValue(data, at);
    children.push(child);
    at = child.end;
  }
  return { bytes: Buffer.alloc(0), children, end: size === INDEFINITE ? at + 2 : end };
}

const bytesOf = ({ bytes, children }: Value): Buffer[] => [bytes, ...children.flatMap(bytesOf)];

/** The content inside an opaque signature (RFC 5652, section 5), which Outlook writes unless told to sign in clear. */
export function signedContentOf({ name, content }: Document): Buffer {
  const [type, signed] = readValue(content, 0).children;
  if (type?.bytes.toString("hex") !== SIGNED_DATA) {
    throw new Failure("unreadable", `${JSON.stringify(name)} is encrypted`, OPEN_IT_ELSEWHERE);
  }
  const inner = signed?.children[0]?.children[2]?.children[1];
  if (!inner) throw new Error("it holds a signature and no content");
  return Buffer.concat(bytesOf(inner));
}
