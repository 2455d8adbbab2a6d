// Schemas for single settings. They accept values however people write them, and their messages never quote a value,
// which may be a password in the wrong place.
import { z } from "zod";
import { isLoopback } from "../../net/loopback.ts";
import { nearest, spelling } from "../../text/nearest.ts";

/** A zod message of two lines, which `Table` turns into a failure. It replaces `{key}` with the setting's name. */
const message = (problem: string, next: string) => `${problem}\n${next}`;

const string = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "bigint" ? String(value) : value),
  z
    .string(message("is not text", 'Write {key} = "..." with the quotes'))
    .refine((value) => !value.includes("\ufffd"), message("has letters that are not UTF-8", "Save the file as UTF-8")),
);
const trimmed = string.transform((value) => value.trim());

/** Exactly as written, spaces included. */
export const verbatim = string.optional();

/** Trimmed. Blank counts as absent. */
export const text = trimmed.transform((value) => value || undefined).optional();

export const required = (example: string) => text.pipe(z.string(message("is missing", `Add {key} = "${example}"`)));

export function integer(least: number, most = Number.MAX_SAFE_INTEGER) {
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  const error = message("is not a usable number", `Write a whole number ${range}`);
  const unquote = (value: unknown) =>
    typeof value === "string" && /^\s*\d[\d_]*\s*$/.test(value) ? Number(spelling(value)) : value;
  return z.preprocess(unquote, z.int(error).min(least, error).max(most, error)).optional();
}

const toWord = (value: unknown) => spelling(String(value));

export const boolean = z
  .preprocess(
    toWord,
    z.stringbool({
      truthy: ["true", "yes", "on", "1"],
      falsy: ["false", "no", "off", "0"],
      error: message("is neither true nor false", "Write {key} = true or {key} = false"),
    }),
  )
  .optional();

export function choice<const T extends string>(choices: readonly T[], synonyms: Record<string, NoInfer<T>> = {}) {
  const byWord = new Map([...Object.entries(synonyms), ...choices.map((each) => [spelling(each), each] as const)]);
  const error = ({ input }: { input?: unknown }) => {
    const meant = nearest(String(input), choices);
    return message(`is not one of ${choices.join(", ")}`, meant ? `Did you mean "${meant}"?` : "Write one of them");
  };
  return z.preprocess((value) => byWord.get(toWord(value)) ?? toWord(value), z.enum(choices, { error })).optional();
}

/** A single value stands for a list of one, and a blank string for an empty list. */
const entries = z.preprocess(
  (value) => (typeof value === "string" && !value.trim() ? [] : [value].flat()),
  z.array(trimmed).refine((all) => !all.includes(""), message("has an empty entry", "Remove it or fill it in")),
);
export const list = entries.optional();

/** Any number of these, which may share one string. */
export function choices<const T extends string>(all: readonly T[], synonyms: Record<string, NoInfer<T>> = {}) {
  return entries
    .transform((written): unknown[] => written.flatMap((entry) => entry.split(/[\s,]+/)).filter(Boolean))
    .pipe(z.array(choice(all, synonyms).unwrap()))
    .optional();
}

/** Wrapped so that it cannot be used before `Table.resolve` has made it absolute. */
export interface WrittenPath {
  written: string;
}

export const onePath = z
  .string()
  .refine(
    (value) => !/\p{Cc}/u.test(value),
    message("has a backslash that TOML reads as an escape", "Put the path in 'single quotes'"),
  )
  .refine(
    (value) => process.platform === "win32" || !/^(?:[a-z]:[\\/]|\\\\)/i.test(value),
    message("is a Windows path", "Write the path that it has on this computer"),
  )
  .transform((value): WrittenPath => ({ written: value.replace(/^\.\.?\\.*/, (all) => all.replaceAll("\\", "/")) }));
export const path = text.pipe(onePath.optional());
export const paths = entries.pipe(z.array(onePath)).optional();

const ADDRESS = /^[^\s@<>,;"“”‘’]+@[^\s@<>,;"“”‘’]+$/;
export const isAddress = (value: string) => ADDRESS.test(value) && !/\p{Cc}/u.test(value);

const withoutName = (value: string) => /^[^<>@]*<([^<>]*)>$/.exec(value)?.[1]?.trim() ?? value;
const oneAddress = z
  .string()
  .refine((value) => isAddress(withoutName(value)), message("is not a mail address", 'Write it as "me@example.org"'));

/** `me@example.org` or `Me <me@example.org>`. */
export const namedAddress = text.pipe(
  oneAddress
    .transform((value) => ({ address: withoutName(value), name: /^"?(.+?)"?\s*</.exec(value)?.[1] }))
    .optional(),
);

/** Several addresses may share one string. */
const addressEntries = entries.transform((all) =>
  all.flatMap((entry) => entry.split(/(?<=@[^,;]*)[,;]\s*(?=\S)/).map((part) => part.trim())),
);
export const addresses = addressEntries.pipe(z.array(oneAddress.transform(withoutName))).optional();

const pattern = z
  .string()
  .transform((value) => withoutName(value).replace(/^@/, "*@"))
  .refine(
    (value) => isAddress(value) || /^[\w.-]*\*[\w.*-]*$/.test(value),
    message("has an entry that is no address or pattern", 'Write "me@example.org" or "*@example.org"'),
  );
export const patterns = addressEntries.pipe(z.array(pattern)).optional();

/** A name or an IP address, with or without a port. */
export const host = text.transform((written, context): { host: string; port?: number } | undefined => {
  if (written === undefined) return undefined;
  const value = written.toLowerCase();
  if (/^[\da-f]*:[\da-f]*:[\da-f:.]*$/.test(value)) return { host: value };
  const [, name, ipv6, port] = /^(?:([\p{L}\p{N}._-]+)|\[([\da-f:.]+)\])(?::(\d{1,5}))?$/u.exec(value) ?? [];
  const found = name ?? ipv6;
  if (found && Number(port ?? 1) <= 65_535) return { host: found, port: port ? Number(port) : undefined };
  context.addIssue(message("is not a host name", 'Write the name alone, as in host = "mail.example.org"'));
  return z.NEVER;
});

/** Tokens go to these, so clear text is for this computer only. */
export const secureUrl = text.transform((value, context) => {
  if (value === undefined) return undefined;
  const url = URL.canParse(value) ? new URL(value) : undefined;
  const local = url?.protocol === "http:" && isLoopback(url.hostname);
  if (url?.protocol === "https:" || local) return `${url.origin}${url.pathname}`.replace(/\/+$/, "");
  context.addIssue(message("is not an https:// address", "Write the whole address, or remove the key"));
  return z.NEVER;
});

export const password = z
  .unknown()
  .refine((value) => typeof value !== "number", message("is a number, which may have lost digits", "Put it in quotes"))
  .pipe(verbatim);

/** `NAME`, `$NAME`, `${NAME}` or `%NAME%`. */
export const variableName = text
  .transform((value) => value?.replace(/^\$\{?(\w+)\}?$|^%(\w+)%$/, "$1$2"))
  .refine(
    (name) => !name || /^[a-z_]\w*$/i.test(name),
    message("is not the name of a variable", 'Write it as {key} = "MAIL_PASSWORD"'),
  );

/** A table or a list of tables, which is checked against a schema of its own when it is read. */
export const nested = z.unknown();
