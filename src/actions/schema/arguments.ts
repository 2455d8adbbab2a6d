import type { z } from "zod";
import { Failure } from "../../failure.ts";
import { nearest } from "../../text/nearest.ts";
import type { JsonSchema } from "./json-schema.ts";

const ACCOUNT_NAMES = ["account", "account_name"];

/** Words that models reach for, and what they may have meant. Only ever a hint in an error. */
const MEANT: Record<string, string[]> = {
  text: ["body", "query"],
  content: ["body"],
  message: ["body"],
  to: ["recipients", "to_address", "destination_mailbox"],
  recipients: ["to"],
  from: ["from_address"],
  sender: ["from_address", "from"],
  folder: ["mailbox", "destination_mailbox", "source_mailbox"],
  id: ["email_id", "email_ids", "message_id", "draft_id", "undo_id"],
  ids: ["email_ids"],
  email_id: ["message_id", "draft_id", "reply_to_message_id"],
  message_id: ["email_id", "email_ids"],
  limit: ["page_size"],
  page_size: ["limit"],
  q: ["query"],
  filename: ["attachment_name"],
  unread: ["seen"],
};

const SYNONYMS = new Map([
  ["yes", "accept"],
  ["no", "decline"],
  ["maybe", "tentative"],
  ["newest", "desc"],
  ["oldest", "asc"],
]);

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function fromJson(value: unknown, opening: string): unknown {
  if (typeof value !== "string" || !value.trim().startsWith(opening)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

function asBoolean(value: unknown): unknown {
  const word = String(value).trim().toLowerCase();
  if (["true", "yes", "on", "1"].includes(word)) return true;
  return ["false", "no", "off", "0"].includes(word) ? false : value;
}

/** Reads a value in another spelling as the schema's type. What cannot be read is left for validation to name. */
function coerce(value: unknown, schema: JsonSchema, path: string): unknown {
  switch (schema.type) {
    case "string": {
      const single = Array.isArray(value) && value.length === 1 ? value[0] : value;
      if (!["string", "number", "boolean"].includes(typeof single)) return value;
      const word = String(single).trim().toLowerCase();
      // "accepted", "declined", "descending".
      const meant = (option: unknown) =>
        option === SYNONYMS.get(word) || ["d", "ed", "ly", "ending"].some((ending) => word === `${option}${ending}`);
      return schema.enum?.find((option) => option === word) ?? schema.enum?.find(meant) ?? String(single);
    }
    case "integer":
      return typeof value === "string" && /^\s*[+-]?\d+(\.0*)?\s*$/.test(value) ? Number(value) : value;
    case "boolean":
      return asBoolean(value);
    case "array":
      return [fromJson(value, "[")]
        .flat()
        .filter((item) => item !== null && item !== "")
        .map((item) => coerce(item, schema.items ?? {}, path));
    case "object": {
      const object = fromJson(value, "{");
      return isRecord(object) ? tidy(object, schema, path) : value;
    }
    default:
      return value;
  }
}

function unknownArgument(name: string, known: string[], path: string): Failure {
  const hints = Object.hasOwn(MEANT, name) ? MEANT[name] : [];
  const guess = hints?.find((each) => known.includes(each)) ?? nearest(name, known);
  const all = known.length > 0 ? `It takes: ${known.join(", ")}` : "It takes none";
  return new Failure(
    "invalid_argument",
    `${path} has no argument "${name.slice(0, 100)}"`,
    guess ? `Did you mean "${guess}"? ${all}` : all,
  );
}

function tidy(given: Record<string, unknown>, schema: JsonSchema, path: string): Record<string, unknown> {
  const properties = schema.properties ?? {};
  const known = Object.keys(properties);
  const tidied: Record<string, unknown> = {};
  for (const [typed, value] of Object.entries(given)) {
    const name = (ACCOUNT_NAMES.includes(typed) && ACCOUNT_NAMES.find((each) => known.includes(each))) || typed;
    const property = known.includes(name) ? properties[name] : undefined;
    if (!property) throw unknownArgument(typed, known, path);
    const isText = property.type === "string" && schema.required?.includes(name);
    if (value === null || value === undefined || (value === "" && !isText)) continue;
    const coerced = coerce(value, property, name);
    if (isRecord(coerced) && Object.keys(coerced).length === 0) continue;
    if (name in tidied && String(tidied[name]).toLowerCase() !== String(coerced).toLowerCase()) {
      throw new Failure(
        "invalid_argument",
        "account and account_name are the same argument, and they differ",
        "Pass one of them",
      );
    }
    tidied[name] = coerced;
  }
  return tidied;
}

function explain(issue: z.core.$ZodIssue, tool: string): Failure {
  const name = issue.path.join(".");
  if (issue.code === "too_big") {
    const unit = { array: " entries", string: " characters" }[issue.origin as string] ?? "";
    return new Failure(
      "limit_exceeded",
      `${name} is over its limit of ${issue.maximum}${unit}`,
      "Ask for less at a time",
    );
  }
  const fix = `Correct it and call ${tool} again`;
  if (issue.code === "too_small") {
    return new Failure(
      "invalid_argument",
      issue.origin === "number" ? `${name} must be at least ${issue.minimum}` : `${name} is empty`,
      fix,
    );
  }
  if (issue.input === undefined)
    return new Failure("invalid_argument", `${name} is required`, `Add it and call ${tool} again`);
  const got = JSON.stringify(issue.input).slice(0, 100);
  if (issue.code === "invalid_value")
    return new Failure("invalid_argument", `${name} is ${got}`, `Use one of: ${issue.values.join(", ")}`);
  if (issue.code !== "invalid_type") return new Failure("invalid_argument", `${name}: ${issue.message}`, fix);
  const wanted = { boolean: "true or false", number: "a whole number", int: "a whole number", object: "an object" }[
    issue.expected as string
  ];
  return new Failure("invalid_argument", `${name} must be ${wanted ?? "text"}, not ${got}`, fix);
}

/** Accepts arguments as models send them, and refuses any that the tool does not have. */
export function readArguments<Input extends z.ZodObject>(
  tool: string,
  input: Input,
  schema: JsonSchema,
  given: unknown,
  implied?: (given: Record<string, unknown>) => object,
): z.output<Input> {
  const object = given ?? {};
  if (!isRecord(object))
    throw new Failure("invalid_argument", "The arguments are not an object", `Call ${tool} with named arguments`);
  const tidied = tidy(object, schema, tool);
  const parsed = input.safeParse({ ...implied?.(tidied), ...tidied }, { reportInput: true });
  if (parsed.success) return parsed.data;
  throw parsed.error.issues[0] ? explain(parsed.error.issues[0], tool) : parsed.error;
}
