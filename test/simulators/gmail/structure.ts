import addressparser from "nodemailer/lib/addressparser";
import { quote } from "./syntax.ts";

/** A MIME part, a byte to a character. It shares no code with the product, which it is there to check. */
export interface Part {
  header: string;
  body: string;
  type: string;
  children: Part[];
  /** The message inside a message/rfc822 part. */
  enclosed?: Part;
}

export function fields(header: string): string[] {
  return header.match(/^[^\s:][^\n]*\n?(?:[ \t][^\n]*\n?)*/gm) ?? [];
}

export function field(header: string, name: string): string | undefined {
  const found = fields(header).find((line) => line.toLowerCase().startsWith(`${name.toLowerCase()}:`));
  return found
    ?.slice(name.length + 1)
    .replace(/\r?\n/g, "")
    .trim();
}

function parameters(value = ""): [string, string][] {
  const all = value.matchAll(/;\s*([^\s=;]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;\s]*))/g);
  return [...all].map(([, name, quoted, plain]) => [name.toUpperCase(), quoted?.replace(/\\(.)/g, "$1") ?? plain]);
}

export function parsePart(source: string): Part {
  const blank = /(^|\n)\r?\n/.exec(source);
  const end = blank ? blank.index + blank[0].length : source.length;
  const [header, body] = [source.slice(0, end), source.slice(end)];
  const contentType = field(header, "content-type");
  const type = /^[^\s/;]+\/[^\s;]+/.exec(contentType ?? "")?.[0].toUpperCase() ?? "TEXT/PLAIN";
  if (type === "MESSAGE/RFC822") return { header, body, type, children: [], enclosed: parsePart(body) };
  if (!type.startsWith("MULTIPART/")) return { header, body, type, children: [] };

  const boundary = (new Map(parameters(contentType)).get("BOUNDARY") ?? "").replace(/\W/g, "\\$&");
  const [content] = body.split(new RegExp(`(?:^|\\r?\\n)--${boundary}--`), 1);
  const children = content
    .split(new RegExp(`(?:^|\\r?\\n)--${boundary}[ \\t]*\\r?\\n`))
    .slice(1)
    .map(parsePart);
  return { header, body, type: children.length > 0 ? type : "TEXT/PLAIN", children };
}

const list = (items: string[], separator = " ") => (items.length > 0 ? `(${items.join(separator)})` : "NIL");
const parameterList = (value?: string) => list(parameters(value).flat().map(quote));

export function envelope({ header }: Part): string {
  const text = (name: string) => quote(field(header, name));
  const addresses = (name: string, otherwise = name) => {
    const all = addressparser(field(header, name) ?? field(header, otherwise) ?? "", { flatten: true });
    const parts = all.map(({ name, address }) => [name || null, null, address.split("@")[0], address.split("@")[1]]);
    return list(
      parts.map((address) => list(address.map(quote))),
      "",
    );
  };
  const people = ["from", "sender", "reply-to"].map((name) => addresses(name, "from"));
  const recipients = ["to", "cc", "bcc"].map((name) => addresses(name));
  return list([text("date"), text("subject"), ...people, ...recipients, text("in-reply-to"), text("message-id")]);
}

export function bodyStructure(part: Part): string {
  const text = (name: string) => field(part.header, `content-${name}`);
  const [type, subtype] = part.type.split("/").map(quote);
  const shown = text("disposition");
  const disposition = shown ? list([quote(shown.split(";")[0].trim().toUpperCase()), parameterList(shown)]) : "NIL";
  if (part.children.length > 0) {
    return list([part.children.map(bodyStructure).join(""), subtype, parameterList(text("type")), disposition, "NIL"]);
  }
  const encoding = quote(text("transfer-encoding")?.toUpperCase() ?? "7BIT");
  const basic = [type, subtype, parameterList(text("type")), quote(text("id")), "NIL", encoding, `${part.body.length}`];
  const inner = part.enclosed ? [envelope(part.enclosed), bodyStructure(part.enclosed)] : [];
  const lines = part.enclosed || part.type.startsWith("TEXT/") ? [`${part.body.split("\n").length - 1}`] : [];
  return list([...basic, ...inner, ...lines, "NIL", disposition, "NIL"]);
}

/** The bytes of `BODY[specifier]`, or null where there is no such part. */
export function section(root: Part, specifier: string): string | null {
  const [, path, kind, names = ""] = /^([\d.]*)([A-Z.]*)(?: \((.*)\))?$/.exec(specifier.toUpperCase()) ?? [];
  let part: Part | undefined = root;
  let message: Part | undefined = root;
  for (const number of path.split(".").filter(Boolean)) {
    const parent = message ?? part;
    part = parent?.children.length ? parent.children[Number(number) - 1] : number === "1" ? message : undefined;
    message = part?.enclosed;
  }
  if (!part) return null;
  if (kind === "") return path ? part.body : root.header + root.body;
  if (kind === "MIME") return part.header;
  if (!message) return null;
  if (kind === "TEXT") return message.body;
  if (kind === "HEADER") return message.header;
  const wanted = names.replaceAll('"', "").split(" ");
  const named = (line: string) => wanted.includes(line.slice(0, line.indexOf(":")).toUpperCase());
  return `${fields(message.header)
    .filter((line) => named(line) === (kind === "HEADER.FIELDS"))
    .join("")}\r\n`;
}
