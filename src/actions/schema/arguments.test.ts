import { expect, test } from "vitest";
import { z } from "zod";
import { readArguments } from "./arguments.ts";
import { addresses, date, ids, off, optional } from "./inputs.ts";
import { jsonSchemaOf } from "./json-schema.ts";

const input = z.object({
  body: z.string(),
  account: optional,
  limit: z.int().min(1).max(100).default(10),
  confirm: off,
  order: z.enum(["asc", "desc"]).optional(),
  to: addresses.optional(),
  email_ids: ids(3).optional(),
  since: date.optional(),
  reply_to: z.object({ id: z.string() }).optional(),
});
const read = (given) => readArguments("tool", input, jsonSchemaOf(input, "input"), { body: "", ...given });

test.each([
  [{ limit: "5" }, { limit: 5 }],
  [{ limit: null, since: "", to: null }, { limit: 10 }],
  [{ reply_to: { id: null } }, { limit: 10 }],
  [{ body: 42 }, { body: "42" }],
  [{ confirm: "True" }, { confirm: true }],
  [{ confirm: "false" }, { confirm: false }],
  [{ order: "ASC" }, { order: "asc" }],
  [{ order: "Oldest" }, { order: "asc" }],
  [{ body: "yes" }, { body: "yes" }],
  [{ account_name: "work" }, { account: "work" }],
  [{ to: '["a@x.test","b@x.test"]' }, { to: [{ address: "a@x.test" }, { address: "b@x.test" }] }],
  [{ to: "A <a@x.test>, b@x.test" }, { to: [{ name: "A" }, { address: "b@x.test" }] }],
  [{ email_ids: 7 }, { email_ids: ["7"] }],
  [{ email_ids: "7, 8" }, { email_ids: ["7", "8"] }],
  [{ email_ids: "<a,b@x>" }, { email_ids: ["<a,b@x>"] }],
  [{ since: "2026-01-05T10:00:00+01:00" }, { since: Date.UTC(2026, 0, 5, 9) }],
  [{ reply_to: '{"id": 5}' }, { reply_to: { id: "5" } }],
])("%j is read as %j", (given, expected) => {
  expect(read(given)).toMatchObject(expected);
});

test.each([
  [{ text: "Hi" }, /no argument "text"\. Did you mean "body"/],
  [{ emailIds: [] }, /Did you mean "email_ids"/],
  [{ constructor: 1 }, /no argument "constructor"/],
  [{ body: null }, /^invalid_argument: body is required/],
  [{ confirm: "maybe" }, /confirm must be true or false/],
  [{ limit: 1.5 }, /limit must be a whole number/],
  [{ limit: 0 }, /limit must be at least 1/],
  [{ limit: 101 }, /^limit_exceeded: limit .* 100/],
  [{ email_ids: "1 2 3 4" }, /^limit_exceeded: email_ids .* 3/],
  [{ order: "up" }, /asc, desc/],
  [{ account: "a", account_name: "b" }, /differ/],
  [{ to: "nobody" }, /^invalid_argument/],
])("%j is refused with %s", (given, expected) => {
  expect(() => read(given)).toThrow(expected);
});
