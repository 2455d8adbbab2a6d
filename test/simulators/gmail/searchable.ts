import PostalMime from "postal-mime";
import type { Mail } from "./account.ts";

export type Searchable = Awaited<ReturnType<typeof read>>;

const cache = new WeakMap<Mail, Promise<Searchable>>();

async function read({ root }: Mail) {
  const source = Buffer.from(root.header + root.body, "latin1");
  const parsed = await PostalMime.parse(source).catch(() => ({ headers: [], attachments: [] }));
  const people = (addresses = []) =>
    [addresses]
      .flat()
      .flatMap((one) => one.group ?? one)
      .map(({ name, address }) => `${name} ${address}`)
      .join(" ");
  const fields = {
    from: people(parsed.from),
    to: people(parsed.to),
    cc: people(parsed.cc),
    bcc: people(parsed.bcc),
    subject: parsed.subject ?? "",
    body: `${parsed.text ?? ""} ${parsed.html?.replace(/<[^>]*>/g, " ") ?? ""}`,
    filename: parsed.attachments.map(({ filename }) => filename ?? "").join(" "),
    list: parsed.headers.find(({ key }) => key === "list-id")?.value ?? "",
  };
  const attached = parsed.attachments.length > 0;
  return { ...fields, text: Object.values(fields).join("\n"), attached, size: source.length };
}

export function readAll(mails: Mail[]): Promise<Searchable[]> {
  for (const mail of mails) if (!cache.has(mail)) cache.set(mail, read(mail));
  return Promise.all(mails.map((mail) => cache.get(mail)));
}

/** Gmail finds whole words, not the substrings that IMAP asks for: `voice` misses "invoice". */
export function hasWords(text: string, wanted: string): boolean {
  const spaced = (words: string) => {
    const plain = words.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
    const apart = plain.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, " $& ");
    return ` ${apart} `.replace(/[^\p{L}\p{N}]+/gu, " ");
  };
  return spaced(text).includes(spaced(wanted));
}
