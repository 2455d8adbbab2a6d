import type { Mail } from "./account.ts";
import { hasWords, type Searchable } from "./searchable.ts";
import { field } from "./structure.ts";

type Test = (message: Searchable & { mail: Mail }) => boolean;

const DAY = 86_400_000;
const SYSTEM = {
  inbox: "\\Inbox",
  sent: "\\Sent",
  draft: "\\Draft",
  drafts: "\\Draft",
  trash: "\\Trash",
  spam: "\\Spam",
  starred: "\\Starred",
  important: "\\Important",
};

/** X-GM-RAW: the query language of Gmail's own search box, in which nothing is a syntax error. */
export function rawQuery(query: string): Test {
  const tokens = query.match(/-|(?:\w+:)?(?:[({]|"[^"]*"?)|[)}]|[^\s(){}"]+/g) ?? [];

  function term(operator: string): Test {
    const token = tokens.shift() ?? "";
    if (token === "-") {
      const test = term(operator);
      return (message) => !test(message);
    }
    const [, own = operator, value] = /^(?:(\w+):)?(.*)$/s.exec(token);
    if (value === "(" || value === "{") return group(own, value === "(" ? "every" : "some");
    return condition(own.toLowerCase(), value.replaceAll('"', ""));
  }

  /** OR binds more tightly than the AND between two terms. */
  function group(operator: string, join: "every" | "some"): Test {
    const choices: Test[][] = [];
    while (tokens.length > 0 && !/^[)}]$/.test(tokens[0])) {
      const joiner = /^(OR|AND)$/.test(tokens[0]) && choices.length > 0 && tokens.shift();
      if (joiner === "OR") choices.at(-1).push(term(operator));
      else choices.push([term(operator)]);
    }
    tokens.shift();
    return (message) => choices[join]((choice) => choice.some((test) => test(message)));
  }

  return group("", "every");
}

function condition(operator: string, value: string): Test {
  const name = value.toLowerCase();
  const [, amount, unit] = /^(\d*)(.?)/s.exec(name);
  // Gmail reads a date as midnight on the Pacific coast, and a bare number as seconds since 1970.
  const time = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(`${value} PST`);
  const ago = Date.now() - Number(amount) * DAY * ({ m: 30, y: 365 }[unit] ?? 1);
  const bytes = Number(amount) * ({ k: 1024, m: 1024 ** 2 }[unit] ?? 1);
  const dashed = (label: string) => label.toLowerCase().replace(/[ /]/g, "-");
  const labelled: Test = ({ mail }) =>
    name === "anywhere" || [...mail.labels].some((label) => label === SYSTEM[name] || dashed(label) === dashed(name));
  const tests: Record<string, Test> = {
    in: labelled,
    label: labelled,
    is: (message) =>
      /^(un)?read$/.test(name) ? message.mail.flags.has("\\Seen") === (name === "read") : labelled(message),
    has: ({ attached }) => name === "attachment" && attached,
    after: ({ mail }) => mail.received.getTime() >= time,
    before: ({ mail }) => mail.received.getTime() < time,
    newer_than: ({ mail }) => mail.received.getTime() >= ago,
    older_than: ({ mail }) => mail.received.getTime() < ago,
    larger: ({ size }) => size > bytes,
    smaller: ({ size }) => size < bytes,
    rfc822msgid: ({ mail }) =>
      field(mail.root.header, "message-id")?.replace(/[<>]/g, "") === value.replace(/[<>]/g, ""),
    to: ({ to, cc, bcc }) => hasWords(`${to} ${cc} ${bcc}`, value),
  };
  if (/^(from|cc|bcc|subject|filename|list)$/.test(operator)) return (message) => hasWords(message[operator], value);
  return Object.hasOwn(tests, operator) ? tests[operator] : ({ text }) => hasWords(text, `${operator} ${value}`);
}
