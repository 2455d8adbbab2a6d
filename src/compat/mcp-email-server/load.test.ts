import { expect, test } from "vitest";
import { enterEmptyHome } from "../../../test/support/home.ts";
import { loadConfig } from "../../config/load.ts";
import { withItsAllowlists, withMcpEmailServer } from "./load.ts";

const ACCOUNT = `
[[emails]]
account_name = "work"
full_name = "Me"
email_address = "me@gmail.com"
sent_folder_name = "Gesendet"
created_at = "2026-01-01T00:00:00Z"
[emails.incoming]
user_name = "me"
password = "__KEYRING__"
host = "imap.example.org"
port = 143
use_ssl = false
start_ssl = true
`;
const ENV = { EMAIL_ADDRESS: "env@example.org", PASSWORD: "pw", IMAP_HOST: "imap.example.net" };

function load(text, variables = {}) {
  const env = Object.entries(variables).map(([name, value]) => [`MCP_EMAIL_SERVER_${name}`, value]);
  const home = enterEmptyHome(Object.fromEntries(env));
  if (text !== null) home.write(".config/mcp-email-server/config.toml", text);
  return withMcpEmailServer(loadConfig());
}

test("its file gives the same account, with downloads off and no way to send", () => {
  const config = load(`credential_storage = "auto"${ACCOUNT}[[emails.tags]]\nname = "todo"\nkeyword = "$label4"`);
  expect(config).toMatchObject({ allowDownloads: false, allowAttachmentContent: false, warnings: [] });
  expect(config.accounts).toMatchObject([
    {
      name: "work",
      displayName: "Me",
      mailboxes: { sent: "Gesendet" },
      allowedRecipients: null,
      tags: [{ name: "todo", keyword: "$label4", writable: false }],
      source: { imap: { host: "imap.example.org", port: 143, security: "starttls", user: "me" }, smtp: undefined },
    },
  ]);
  expect(config.accounts[0].source.imap.password).toMatchObject([
    { from: "keychain", service: "postwright" },
    { from: "keychain", service: "mcp-email-server", entry: "work:incoming" },
  ]);
});

test("search looks inside attachments only where their content is enabled", () => {
  expect(load(ACCOUNT).accounts).toMatchObject([{ indexAttachments: false }]);
  expect(load(ACCOUNT, { ENABLE_ATTACHMENT_CONTENT: "true" }).accounts).toMatchObject([{ indexAttachments: true }]);
});

test("its environment alone gives an account", () => {
  const smtp = { SMTP_HOST: "smtp.example.net", SMTP_PORT: "587", SMTP_START_SSL: "on", SMTP_PASSWORD: "other" };
  const { accounts, allowDownloads } = load(null, { ...ENV, ...smtp, ENABLE_ATTACHMENT_DOWNLOAD: "YES" });
  const { imap, smtp: outgoing } = accounts[0].source;
  expect([accounts[0].name, allowDownloads]).toEqual(["default", true]);
  expect(imap).toMatchObject({ port: 993, security: "tls", user: "env@example.org", verifyCertificate: true });
  expect([outgoing.security, imap.password[0].password, outgoing.password[0].password]).toEqual([
    "starttls",
    "pw",
    "other",
  ]);
});

test("the environment's account replaces the file's of the same name, and keeps the file's restrictions", () => {
  const text = `allowed_recipients = ["a@example.org"]\nallowed_senders = ["*@example.org"]${ACCOUNT}`;
  expect(load(text, { ...ENV, ACCOUNT_NAME: "work", ALLOWED_SENDERS: "" }).accounts).toMatchObject([
    { address: "env@example.org", allowedRecipients: ["a@example.org"], allowedSenders: ["*@example.org"] },
  ]);
});

test("allowed_recipients that is present and empty allows no one", () => {
  expect(load(`allowed_recipients = []${ACCOUNT}`).accounts[0].allowedRecipients).toEqual([]);
  expect(load(ACCOUNT, { ALLOWED_RECIPIENTS: "" }).accounts[0].allowedRecipients).toEqual([]);
  expect(
    load(ACCOUNT, { ALLOWED_RECIPIENTS: "a@example.org, b@example.org," }).accounts[0].allowedRecipients,
  ).toHaveLength(2);
});

test.each([
  ["a misspelt restriction", `alowed_recipients = []${ACCOUNT}`, {}, "Did you mean allowed_recipients?"],
  ["a restriction below a heading", `${ACCOUNT}allowed_senders = ["a@example.org"]`, {}, "above the first [[emails]]"],
  ["a misspelt variable", ACCOUNT, { ALLOWED_RECIPIENT: "a@example.org" }, "MCP_EMAIL_SERVER_ALLOWED_RECIPIENTS?"],
  ["an entry that would match more here", `allowed_recipients = ["@example.org"]${ACCOUNT}`, {}, "Write *@example.org"],
  ["an unclear SSL switch", null, { ...ENV, IMAP_SSL: "ture" }, "MCP_EMAIL_SERVER_IMAP_SSL is neither true nor false"],
  ["half an account", null, { EMAIL_ADDRESS: "me@gmail.com" }, "MCP_EMAIL_SERVER_IMAP_HOST is missing"],
])("%s is refused", (_, text, variables, cause) => {
  expect(() => load(text, variables)).toThrow(cause);
});

test("a file without accounts says where newer releases keep them", () => {
  const { accounts, warnings } = load("novelty = 1");
  expect(accounts).toEqual([]);
  expect(warnings).toEqual([expect.stringContaining("novelty"), expect.stringContaining("a database of their own")]);
});

test("an allowlist left in the host's variables still holds for accounts without their own", () => {
  const home = enterEmptyHome({ MCP_EMAIL_SERVER_ALLOWED_RECIPIENTS: "a@example.org, *@example.net" });
  const account = (name) => `[accounts.${name}]\ntype = "maildir"\npath = "${name}"\n`;
  home.write("config.toml", `${account("open")}${account("closed")}allowed_recipients = []\n`);
  expect(withItsAllowlists(loadConfig())).toMatchObject({
    accounts: [
      { allowedRecipients: ["a@example.org", "*@example.net"], allowedSenders: [] },
      { allowedRecipients: [] },
    ],
    warnings: [expect.stringContaining("still hold for open:")],
  });
});
