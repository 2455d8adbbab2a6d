import { resolve, sep } from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { ACTIONS } from "../../actions/all.ts";
import { respell } from "../spelling.ts";
import { addFlags, argumentsOf, commandLine } from "./flags.ts";

async function read(name, ...words) {
  const { inputSchema } = ACTIONS.find((action) => action.name === name);
  const program = new Command().exitOverride();
  const command = program.command("tool").action(() => {});
  addFlags(command, inputSchema);
  program.parse(respell(["tool", ...words], program), { from: "user" });
  return argumentsOf(command, inputSchema);
}

test.each(ACTIONS)("the example in $name's help gives the tool its example arguments", async (action) => {
  const words = commandLine(action.example, action.inputSchema).map((word) =>
    word[0] === '"' ? JSON.parse(word) : word,
  );
  const typed = Object.entries(action.example).map(([key, value]) => [
    key,
    typeof value === "number" ? String(value) : value,
  ]);
  expect(await read(action.name, ...words)).toEqual(Object.fromEntries(typed));
});

test.each([
  ["get_emails_content", ["a", "b,c", "--email_ids", "d"], { email_ids: ["a", "b", "c", "d"] }],
  ["list_emails_metadata", ["--seen", "false", "--flagged=TRUE"], { seen: false, flagged: true }],
  ["list_emails_metadata", ["--subject", "--page_size"], { subject: "--page_size" }],
  ["search_emails", ["--account_name", "work", "--", "rent", "-paid"], { account: "work", query: "rent -paid" }],
  ["reply_email", ["--confirm", "false", "m1"], { confirm: false, message_id: "m1" }],
  [
    "update_draft",
    ["m1", "--cc", "", "--to", '"Doe, J" <j@example.org>'],
    { draft_id: "m1", cc: [], to: ['"Doe, J" <j@example.org>'] },
  ],
])("%s reads %j", async (name, words, args) => {
  expect(await read(name, ...words)).toEqual(args);
});

test("a path starts at the working folder, keeps the slash that makes it a folder, and may be a file URL", async () => {
  const saving = (path) => read("download_attachment", "m1", "a.pdf", "--save-path", path);
  expect((await saving("Bills/")).save_path).toBe(resolve("Bills") + sep);
  expect((await saving("bill.pdf")).save_path).toBe(resolve("bill.pdf"));
  expect((await read("create_draft", "--attachments", "file:///a/b.pdf")).attachments).toEqual(["file:///a/b.pdf"]);
});

test("a word that nothing takes is refused, not dropped", async () => {
  await expect(read("get_thread", "m1", "--email-id", "m2")).rejects.toThrow("m1 is one argument too many");
});
