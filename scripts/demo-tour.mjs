// Drives the built server through the official MCP client, as an assistant would, on a throwaway demo mailbox.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { styleText } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { root } from "./prepare-checkout.mjs";

const program = join(root, "bin", "postwright.js");
const server = (...flags) => ({ command: process.execPath, args: [program, "serve", ...flags, "--demo"] });
const client = new Client({ name: "postwright-demo", version: "1" });
const style = (name, text) => (process.stdout.isTTY && !process.env.NO_COLOR ? styleText(name, text) : text);
let steps = 0;

/** Prints indented, and wrapped to fit a terminal. */
function say(...lines) {
  for (const line of lines.flat().join("\n").split("\n")) {
    const [indent] = line.match(/^ */);
    for (const [piece] of line.length > 96 ? line.matchAll(/\S.{0,91}(?=\s|$)|\S+/g) : [[line.trimStart()]]) {
      console.log(`   ${indent}${piece}`.trimEnd());
    }
  }
}

async function step(title, name, args) {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) throw new Error(`${name} failed: ${result.content[0].text}`);
  console.log(`\n${style("bold", `${++steps}. ${title}`)}  ${style("dim", `(${name})`)}\n`);
  return result.structuredContent;
}

const column = (text, width) => (text.length > width ? `${text.slice(0, width - 1)}…` : text.padEnd(width));
const nameOf = (address) => address.replace(/ <.*/, "");
const row = (who, { subject, seen, attachments }) =>
  `${seen ? " " : "●"} ${column(nameOf(who), 18)}  ${column(subject, 54)}  ${attachments.join(", ")}`;
const fields = (values) =>
  Object.entries(values)
    .filter(([, value]) => value.length > 0)
    .map(([label, value]) => `${`${label}:`.padEnd(9)}${[value].flat().join(", ")}`);
const ownWords = (body) => body.split(/\n+On .* wrote:/)[0];

async function tour() {
  const today = await step("What needs me today?", "get_overview", {});
  const entry = (email, ...notes) => [row(email.sender, email), ...notes.map((note) => `    ${note}`)];
  const [suspect] = today.suspect;
  say("To answer", ...today.needs_reply.slice(0, 3).map((email) => entry(email, `"${email.asks}"`)));
  say("", "To doubt", entry(suspect, ...suspect.cautions));
  say("", "To see to", ...[...today.attention, ...today.invitations].map((email) => entry(email, email.reason)));

  const question = { query: "what did dana say about the lanch date?", match: "best", limit: 3 };
  const found = await step(`Search for "${question.query}"`, "search_emails", question);
  say(found.emails.map((email) => row(email.sender, email)));
  say(found.warnings.filter((warning) => warning.includes("lanch")));

  const { email_id } = found.emails.find(({ attachments }) => attachments.length > 0);
  const [email] = (await step("Read Dana's message", "get_emails_content", { email_ids: [email_id] })).emails;
  say(fields({ From: email.sender, Subject: email.subject, Files: email.attachments }), "", ownWords(email.body));

  const [attachment_name] = email.attachments;
  say((await step("Read the PDF she attached", "get_attachment_content", { email_id, attachment_name })).text.trim());

  const reply = {
    message_id: email_id,
    body: "Hi Dana,\n\nConfirmed: **three weeks**. Book the ad!\n\nSam",
    format: "rich",
    reply_all: true,
  };
  const { preview } = await step("Preview a reply: nothing is sent yet", "reply_email", reply);
  const lines = preview.body.split("\n");
  say(fields({ To: preview.to, Cc: preview.cc, Subject: preview.subject }), "", lines.slice(0, 11));
  say(`…and ${lines.length - 11} more quoted lines`);

  const { delivery, warnings } = await step("Send it", "reply_email", { ...reply, confirm: true });
  const outcomes = delivery.recipients.map(({ address, status }) => `${address}: ${status}`);
  say(outcomes, `Copy in Sent: ${delivery.sent_copy}`, warnings);

  const draft = await step("Leave a draft for Sam to finish", "create_draft", {
    to: ["marcus@example.org"],
    subject: "Harbor Books: new fee",
    body: "Marcus,\n\nRelease 1 is now $43,500. Could you update the forecast?",
  });
  say(fields({ To: draft.to, Subject: draft.subject, Saved: `in ${draft.mailbox}, as ${draft.draft_id}` }));

  const forward = { email_id, recipients: ["elena@example.org"], body: "We launch in three weeks." };
  const forwarded = await step("Forward Dana's message, with its file", "forward_email", forward);
  say(forwarded.result, forwarded.warnings);

  const later = { recipients: ["tom@example.org"], subject: "Launch", body: "Three weeks.", send_at: "tomorrow 9am" };
  const scheduled = await step("Schedule a message for the morning", "send_email", later);
  say(scheduled.result);
  say((await step("Think better of it", "undo", { undo_id: scheduled.undo_id })).result);

  const archive = { query: today.bulk[0].query, destination_mailbox: "@archive" };
  say((await step("Preview archiving the newsletter that piles up", "move_emails", archive)).result);
  say((await step("Archive it", "move_emails", { ...archive, confirm: true })).result);
}

const folder = mkdtempSync(join(tmpdir(), "postwright-demo-"));
try {
  const env = { POSTWRIGHT_DATA_DIR: folder, POSTWRIGHT_CONFIG: join(folder, "config.toml") };
  // On a busy machine the first answer would come from a half-built index.
  execFileSync(process.execPath, [program, "sync", "--demo"], { env: { ...process.env, ...env }, stdio: "pipe" });
  await client.connect(new StdioClientTransport({ ...server(), env }));
  console.log(
    `\n${style("bold", "Postwright")}: the real server and a real MCP client, on Sam Rivera's made-up mailbox.`,
  );
  await tour();
} finally {
  await client.close();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

console.log(`
To approve held mail in a browser, run \`node bin/postwright.js ui --demo\`.
For your own mail, run \`node bin/postwright.js setup\`.
${style("bold", "To give an assistant this demo mailbox, paste this into its MCP config:")}

${JSON.stringify({ mcpServers: { postwright: server("--brief") } }, null, 2)}`);
