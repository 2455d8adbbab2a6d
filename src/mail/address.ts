import { domainToASCII } from "node:url";
import { Failure } from "../failure.ts";
import { oneLine } from "./characters.ts";
import type { Address } from "./message.ts";

const ATOM = String.raw`[\w!#$%&'*+/=?^\x60{|}~\p{L}\p{M}\p{N}-]`;
const LOCAL_PART = new RegExp(`^(?:${ATOM}(?:${ATOM}|\\.)*|"(?:${ATOM}|[. ])+")$`, "u");
const DOMAIN = /^(?:\w[\w-]*(?:\.\w[\w-]*)*|\[(?:[\d.]+|IPv6:[\da-f:.]+)\])$/i;
/** One entry of a list: commas and semicolons inside quotes, brackets and comments do not end it. */
const ENTRY = /(?:"(?:[^"\\]|\\.)*"|<[^<>]*>|\([^()]*\)|[^,;])+/g;
const INPUT_LENGTH = 64_000;

/** The address with an international domain in its ASCII form, which every server takes. */
function withAsciiDomain(address: string): string {
  const at = address.lastIndexOf("@") + 1;
  const domain = address.slice(at);
  return /[^ -~]/.test(domain) ? address.slice(0, at) + (domainToASCII(domain) || domain) : address;
}

/** The address as it goes into a header and an SMTP envelope, or null if it is not exactly one mailbox. */
export function deliverable(address: string): string | null {
  if (address.length > 254 || /[\p{C}\u2028\u2029]/u.test(address)) return null;
  const ascii = withAsciiDomain(address);
  const at = ascii.lastIndexOf("@");
  return at > 0 && LOCAL_PART.test(ascii.slice(0, at)) && DOMAIN.test(ascii.slice(at + 1)) ? ascii : null;
}

function refuse(text: string, cause: string): never {
  throw new Failure(
    "invalid_argument",
    `${JSON.stringify(text.slice(0, 80))} ${cause}`,
    "Write addresses as ann@example.org or Ann Lee <ann@example.org>, separated by commas",
  );
}

function checked(name: string, written: string, entry: string): Address {
  const bare = written.trim().replace(/^'(.*)'$/, "$1");
  const address = deliverable(bare.replace(/^mailto:/i, "")) ?? refuse(entry, "is not an email address");
  return { name: oneLine(name), address };
}

function unquote(name: string): string {
  return /^"(.*)"$/.exec(name)?.[1]?.replace(/\\(.)/g, "$1") ?? name;
}

function parseEntry(entry: string): Address[] {
  const open = entry.lastIndexOf("<");
  if (open >= 0) {
    const address = /^<([^<>]*)>(?: *\([^()@]*\))?$/.exec(entry.slice(open))?.[1];
    const name = entry.slice(0, open).trim();
    // Another address among the words of a name is a recipient who would silently get nothing.
    const outsideQuotes = name.replace(/"(?:[^"\\]|\\.)*"|\([^()]*\)/g, "");
    if (address === undefined || (/[<>]|\S@\S/.test(outsideQuotes) && !sameAddress(name, address))) {
      refuse(entry, "is not one email address");
    }
    return [checked(unquote(name), address, entry)];
  }
  const [, address, comment] = /^(\S+) +\(([^()]*)\)$/.exec(entry) ?? [];
  if (address) return [checked(comment ?? "", address, entry)];
  return (entry.startsWith('"') ? [unquote(entry)] : entry.split(/ +/)).map((each) => checked("", each, entry));
}

function parseList(input: string): Address[] {
  if (input.length > INPUT_LENGTH) refuse(input, "is too long for a list of addresses");
  const text = input.replaceAll("\t", " ").trim();
  if (/[\p{Cc}\u2028\u2029]/u.test(text)) refuse(text, "has a line break or a control character in it");
  const addresses: Address[] = [];
  /** Words before a comma that may be the surname in `Doe, Jane <j@x>`. */
  let surname = "";
  for (const [written] of text.matchAll(ENTRY)) {
    const entry = written.trim();
    if (!entry) continue;
    if (surname && !/^[^<@]+</.test(entry) && entry.includes("@")) break;
    const whole = surname ? `${surname}, ${entry}` : entry;
    surname = entry.includes("@") || entry.includes("<") ? "" : whole;
    if (whole.length > 1_000) refuse(whole, "is too long for an address");
    if (!surname) addresses.push(...parseEntry(whole));
  }
  return surname ? refuse(surname, "is not an email address") : addresses;
}

/** Addresses as a person or a model writes them. Unlike a header's, none is guessed at or dropped. */
export function parseAddresses(input: string | string[]): Address[] {
  return [input].flat().flatMap(parseList);
}

/** `Name <a@x>` or `a@x`. A name that could pass for more than a name is quoted. */
export function formatAddress({ name, address }: Address): string {
  if (!name || name === address) return address;
  const shown = /[",:;<>@\\]/.test(name) ? `"${name.replace(/["\\]/g, "\\$&")}"` : name;
  return address ? `${shown} <${address}>` : shown;
}

/** Equal for two spellings of one address. */
export function addressKey(address: string): string {
  return withAsciiDomain(address.trim()).toLowerCase();
}

export function sameAddress(a: string, b: string): boolean {
  return addressKey(a) === addressKey(b);
}

/** Patterns are whole addresses in any letter case, where `*` stands for any text and `@x` means `*@x`. */
export function matchesAny(address: string, patterns: string[]): boolean {
  const key = addressKey(address);
  return patterns.some((pattern) => matchesGlob(key, addressKey(pattern).replace(/^@/, "*@")));
}

function matchesGlob(text: string, pattern: string): boolean {
  const [head = "", ...pieces] = pattern.split("*");
  const tail = pieces.pop();
  if (tail === undefined) return text === head;
  if (!text.startsWith(head)) return false;
  let at = head.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.slice(at).endsWith(tail);
}
