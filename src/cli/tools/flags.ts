// A tool's input schema as a command's arguments and flags, and back again.
import { existsSync } from "node:fs";
import { sep } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { type Command, Option } from "commander";
import type { ObjectSchema } from "../../actions/schema/json-schema.ts";
import { expandPath } from "../../config/paths.ts";
import { Failure } from "../../failure.ts";
import { kebab } from "../spelling.ts";
import { GLOSSARY } from "./glossary.ts";

/** These go to the tool whole, since a comma may be part of a person's name. */
const ADDRESSES = ["recipients", "to", "cc", "bcc", "reply_to"];
const FROM_STDIN = ["body", "html_body"];

/** What may stand without a flag, in order: what the tool acts on, else what it looks for. */
function positionals({ properties, required = [] }: ObjectSchema): string[] {
  const subjects = ["email_ids", "email_id", "message_id", "draft_id", "undo_id", "attachment_name"];
  const found = subjects.filter((key) => key in properties);
  return found.length > 0 ? found : ["query", "operation", "mailbox"].filter((key) => required.includes(key));
}

const takesTheRest = (key: string) => key === "email_ids" || key === "query";
const flagOf = (key: string) => (key === "account_name" ? "account" : kebab(key));

export function addFlags(command: Command, schema: ObjectSchema): void {
  const bare = positionals(schema);
  for (const key of bare) command.argument(`[${kebab(key)}${takesTheRest(key) ? "..." : ""}]`);
  for (const [key, property] of Object.entries(schema.properties)) {
    const notes = [
      schema.required?.includes(key) && "required",
      property.enum?.join(" | "),
      property.type === "array" && "repeatable",
      FROM_STDIN.includes(key) && "- reads standard input",
      property.default !== undefined && property.default !== false && `default: ${property.default}`,
    ].filter(Boolean);
    const description = [property.description ?? GLOSSARY[flagOf(key)], notes.length > 0 && `(${notes.join("; ")})`]
      .filter(Boolean)
      .join(" ");
    const flag = flagOf(key);
    if (command.options.some(({ long }) => long === `--${flag}`)) continue;
    if (property.type === "boolean") {
      command
        .option(`--${flag}`, description)
        .addOption(new Option(`--no-${flag}`).hideHelp(property.default !== true));
    } else if (property.type === "array") {
      command.option(`--${flag} <list>`, description, (value, all: string[] = []) => [...all, value]);
    } else {
      const placeholder = { integer: "n", object: "json" }[String(property.type)] ?? "text";
      command.option(`--${flag} <${placeholder}>`, description);
    }
  }
}

/** The tool's arguments. Checking them and reading numbers and dates is left to the tool, as for any caller. */
export async function argumentsOf(command: Command, schema: ObjectSchema): Promise<Record<string, unknown>> {
  const bare = positionals(schema);
  const words = [...command.args];
  const args: Record<string, unknown> = {};
  const flagged = (key: string) => command.getOptionValue(new Option(`--${flagOf(key)}`).attributeName());
  for (const key of Object.keys(schema.properties)) args[key] = flagged(key);
  for (const key of bare) {
    if (words.length === 0) break;
    if (key === "email_ids") args[key] = [...words.splice(0), ...(flagged(key) ?? [])];
    else args[key] ??= key === "query" ? words.splice(0).join(" ") : words.shift();
  }
  if (words.length > 0) {
    const next = `Give each argument once, and quote text with spaces. See \`postwright ${command.name()} --help\``;
    throw new Failure("invalid_argument", `${words[0]} is one argument too many`, next);
  }
  for (const [key, value] of Object.entries(args)) {
    if (value === undefined) delete args[key];
    else if (Array.isArray(value)) args[key] = listOf(key, value);
    else if (value === "-" && FROM_STDIN.includes(key)) args[key] = await readAll(process.stdin);
    else if (key === "save_path" && value) args[key] = pathOf(String(value));
  }
  return args;
}

/** A tool starts a relative path at its own folders, and takes a final slash to mean a folder. */
function pathOf(typed: string): string {
  if (/^file:\//i.test(typed)) return typed;
  return expandPath(typed) + (/[\\/]$/.test(typed) ? sep : "");
}

function listOf(key: string, values: string[]): string | string[] {
  const [only] = values;
  if (values.length === 1 && only && /^\[\s*(?:["\d].*)?\]$/s.test(only)) return only;
  const whole = (value: string) => ADDRESSES.includes(key) || (key === "attachments" && existsSync(expandPath(value)));
  const entries = values.flatMap((value) => (whole(value) ? [value] : value.split(",").map((part) => part.trim())));
  return entries.filter(Boolean).map((entry) => (key === "attachments" ? pathOf(entry) : entry));
}

/** The words that give a tool these arguments. */
export function commandLine(args: Record<string, unknown>, schema: ObjectSchema): string[] {
  const quoted = (value: unknown) =>
    /^[\w@.,-]+$/.test(String(value)) ? String(value) : JSON.stringify(String(value));
  const bare = positionals(schema).filter((key) => key in args);
  const flags = Object.entries(args).flatMap(([key, value]) => {
    if (bare.includes(key)) return [];
    return typeof value === "boolean" ? `--${value ? "" : "no-"}${flagOf(key)}` : [`--${flagOf(key)}`, quoted(value)];
  });
  return [...bare.map((key) => quoted(args[key])), ...flags];
}
