import type { Action } from "../src/actions/action.ts";
import { ACTIONS } from "../src/actions/all.ts";
import type { JsonSchema } from "../src/actions/schema/json-schema.ts";
import { summary } from "../src/actions/schema/summary.ts";
import { OTHER_NAMES } from "../src/compat/other-names.ts";

const SUMMARY = Object.keys(summary.shape);
const code = (text: string) => `\`${text}\``;

const INTRODUCTION = `# Tools

Generated from the tools' definitions by \`npm run docs\`. Each tool is also [a command](cli.md).

## For every tool

| | |
|---|---|
| Account | \`account\` and \`account_name\` are one argument: a name or an address, in any letter case. Leave it out when there is one account or an id settles it. In a reply, draft or forward it is the account to write from, and the original may be in another |
| Ids | An \`email_id\` stays valid across moves, restarts and index rebuilds, and is never given to another message. A Message-ID works too (\`ambiguous_id\` if it fits different messages), and so does an IMAP UID or Apple Mail id, in the given mailbox or INBOX |
| Mailboxes | A path in any letter case, or \`@inbox\`, \`@sent\`, \`@drafts\`, \`@archive\`, \`@trash\`, \`@junk\`. Sent, Drafts and Trash are created when first needed |
| Arguments | \`null\` and \`""\` mean absent. Numbers, booleans and lists may come as strings, and one value as a list. A date without a zone is local time. An unknown argument is refused, with the nearest name |
| Results | \`structuredContent\`, and the same as JSON in the text. \`warnings\` says what was cut or could not be searched |
| Errors | \`isError\`, with the text \`code: cause. Next step.\` |
| Summary | ${SUMMARY.map(code).join(", ")} |
| Selection | \`email_ids\` or a [\`query\`](search.md). A query only previews; the same call with \`confirm\` within ten minutes acts, once, on exactly what matched. Moving and deleting by query look in INBOX (erasing, in Trash) unless the call or \`in:\` names a mailbox. Changes can be undone for 90 days |

| \`delivery.status\` | Means |
|---|---|
| \`sent\` | The provider accepted it for every recipient |
| \`partial\` | It was accepted for some; \`recipients\` says which |
| \`failed\` | Nothing left. The result is also an error |
| \`unknown\` | It may have left. It is never retried |
| \`held\` | It waits for [a person's approval](security.md#approval) |

\`sent_copy\` never changes the status. The same sender, recipients, subject, text and files are refused as \`duplicate_send\` while the first is held or under way, and for ten minutes after it may have left; \`send_again\` overrides that. A sent draft leaves with a new Date and Message-ID.
`;

function typeOf(schema: JsonSchema): string {
  if (schema.enum) return schema.enum.map(code).join(", ");
  if (schema.type === "array") return "list";
  if (schema.properties) return `{${Object.keys(schema.properties).map(code).join(", ")}}`;
  return schema.maximum === undefined ? String(schema.type) : `${schema.minimum} to ${schema.maximum}`;
}

function fieldsOf({ properties = {} }: JsonSchema): string {
  const isSummary = SUMMARY.every((name) => name in properties);
  const own = Object.entries(properties).filter(([name]) => !isSummary || !SUMMARY.includes(name));
  const fields = own.map(([name, field]) => {
    if (field.items?.properties) return `${code(name)} [${fieldsOf(field.items)}]`;
    return field.properties ? `${code(name)} {${fieldsOf(field)}}` : code(name);
  });
  return [...(isSummary ? ["summary"] : []), ...fields].join(", ");
}

function section({ name, description, inputSchema, outputSchema, example }: Action): string {
  const rows = Object.entries(inputSchema.properties).map(([argument, schema]) => {
    const standard = inputSchema.required?.includes(argument) ? "required" : (schema.default ?? "");
    return `| ${code(argument)} | ${typeOf(schema)} | ${standard} | ${schema.description ?? ""} |`;
  });
  const table = rows.length > 0 ? ["| Argument | Type | Default | |", "|---|---|---|---|", ...rows, ""] : [];
  const shown = rows.length > 0 ? [`Example: ${code(JSON.stringify(example))}`, ""] : [];
  return [`## ${name}`, "", description, "", ...table, ...shown, `Result: ${fieldsOf(outputSchema)}`, ""].join("\n");
}

export function toolReference(): string {
  const others = OTHER_NAMES.map(({ name, description }) => `| ${code(name)} | ${description} |`);
  const compat = [
    "## Other names",
    "",
    "Always callable, and listed with `serve --compat`.",
    "",
    "| Name | |",
    "|---|---|",
    ...others,
    "",
  ];
  return [INTRODUCTION, ...ACTIONS.map(section), compat.join("\n")].join("\n");
}
