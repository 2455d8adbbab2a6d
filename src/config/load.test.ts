import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { enterEmptyHome } from "../../test/support/home.ts";
import { loadConfig, parseConfig } from "./load.ts";

const FILE = "/etc/mail/config.toml";
const WORK = '[accounts.work]\naddress = "me@example.org"\nimap = { host = "imap.example.org" }\n';
const account = (lines = "") => parseConfig(WORK + lines, FILE).accounts[0];
const source = (lines) => parseConfig(`[accounts.a]\n${lines}`, FILE).accounts[0].source;

function refusal(text) {
  try {
    parseConfig(text, FILE);
  } catch (error) {
    return error.message;
  }
  return "accepted";
}

test("no config file is no accounts", () => {
  const home = enterEmptyHome();
  expect(loadConfig()).toMatchObject({ accounts: [], path: home.config, dataDir: home.data, attachmentDirs: [] });
});

test("an account has the documented defaults", () => {
  expect(account()).toMatchObject({
    mode: "send",
    index: "full",
    allowPermanentDelete: false,
    allowedRecipients: null,
    allowedSenders: [],
    maxSendsPerHour: 100,
    timeoutMs: 30_000,
    source: { imap: { port: 993, security: "tls", user: "me@example.org", verifyCertificate: true }, smtp: undefined },
  });
});

test("the demo ignores the user's accounts, even broken ones, and keeps its data apart", () => {
  const home = enterEmptyHome();
  for (const text of [WORK, "not toml"]) {
    home.write("config.toml", text);
    expect(loadConfig({ demo: true })).toMatchObject({
      dataDir: join(home.data, "demo"),
      accounts: [{ name: "demo", address: "sam@example.org", displayName: "Sam Rivera", source: { demo: true } }],
    });
  }
});

test("a bundle's form gives an account in mode ask, and its blank fields are absent", () => {
  const blank = ["$", "{user_config.imap_host}"].join("");
  enterEmptyHome({ POSTWRIGHT_ADDRESS: "me@fastmail.com", POSTWRIGHT_PASSWORD: "pw", POSTWRIGHT_IMAP_HOST: blank });
  const password = [{ from: "env", variable: "POSTWRIGHT_PASSWORD" }];
  expect(loadConfig().accounts).toMatchObject([
    { mode: "ask", format: "rich", source: { imap: { host: "imap.fastmail.com", password }, smtp: { password } } },
  ]);
});

test.each([
  ["allow_attachment_content = false", { indexAttachments: false }],
  ["index_attachments = false", { indexAttachments: false }],
  ["max_sends_per_hour = 3", { indexAttachments: true, maxSendsPerHour: 3 }],
])("the file's %s holds for an account from variables too", (setting, expected) => {
  enterEmptyHome({ POSTWRIGHT_ADDRESS: "me@fastmail.com" }).write("config.toml", setting);
  expect(loadConfig().accounts).toMatchObject([expected]);
});

describe("a file as people save and type it", () => {
  const text = `${WORK}name = "Zoë"\nsignature = """\nZoë\nLtd"""\n`.replaceAll("\n", "\r\n");
  test.each([
    ["UTF-8 with a BOM", Buffer.from(`\ufeff${text}`)],
    ["UTF-16LE", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
    ["UTF-16 without a BOM", Buffer.from(text, "utf16le")],
  ])("works in %s with CRLF", (_, bytes) => {
    enterEmptyHome().write("config.toml", bytes);
    expect(loadConfig().accounts).toMatchObject([{ displayName: "Zoë", signature: "Zoë\nLtd" }]);
  });

  test("in a legacy code page is refused, not misread", () => {
    enterEmptyHome().write("config.toml", Buffer.from(text, "latin1"));
    expect(() => loadConfig()).toThrow(/accounts.work.name .* Save the file as UTF-8/);
  });

  test("may write paths with backslashes, from the home folder or from the file", () => {
    const home = enterEmptyHome();
    const config = parseConfig(String.raw`attachment_dirs = ["~\notes\tax", "files", '~\Docs']`, FILE);
    expect(config.attachmentDirs).toEqual([join(home.path, "notes/tax"), "/etc/mail/files", join(home.path, "Docs")]);
  });

  test("keeps a password's escapes even when it looks like a path", () => {
    const { imap } = source(String.raw`imap = { host = "h", user = "u", password = " c:\t " }`);
    expect(imap.password).toEqual([{ from: "file", password: " c:\t " }]);
  });

  test("may use any letter case, and strings for numbers, booleans and lists", () => {
    const { accounts } = parseConfig(
      `[Accounts.Work]\nType = "IMAP"\nAddress = "Me <me@example.org>"\nMODE = " Read "\nallowPermanentDelete = "Yes"
       allowed-recipients = "a@example.org, @example.com"\nIMAP = { Host = "IMAP.example.org", Port = "143" }`,
      FILE,
    );
    expect(accounts[0]).toMatchObject({
      address: "me@example.org",
      displayName: "Me",
      mode: "read",
      allowPermanentDelete: true,
      allowedRecipients: ["a@example.org", "*@example.com"],
      source: { imap: { host: "imap.example.org", port: 143, security: "starttls" } },
    });
  });

  test.each(["[]", '""'])("allows no one with allowed_recipients = %s", (value) => {
    expect(account(`allowed_recipients = ${value}`).allowedRecipients).toEqual([]);
  });
});

test.each([
  ["alowed_recipients = []", "accounts.work.alowed_recipients is not a setting. Did you mean allowed_recipients?"],
  ['mdoe = "read"', "Did you mean mode?"],
  ['mode = "raed"', "accounts.work.mode is not one of read, draft, ask, send"],
  ['mode = ""', "is not one of"],
  ['mode = "read"\nMode = "send"', "given twice"],
  ['mode = "read"\nmode = "send"', "line 5: this key or table is defined twice"],
  ['[accounts.work.smtp]\nhost = "h"\nmode = "read"', "It belongs directly under an [accounts.NAME] heading"],
  ["allow_downloads = false", "It belongs at the top of the file"],
  ['allowed_senders = [""]', "has an empty entry"],
  ['allowed_senders = ["example.org"]', '"*@example.org"'],
  ['smtp = { host = "h", port = 70000 }', "smtp.port is not a usable number"],
  ['smtp = { host = "smtps://h" }', "is not a host name"],
  ["smtp = { port = 25 }", "smtp.host is missing"],
  ["name = “Me”", "line 4: it has curly (smart) quotes"],
  ["```", "line 4: it is a Markdown code fence"],
  ["save_to_sent = False", "lower case"],
  ['[accounts.WORK]\naddress = "a@gmail.com"', "twice, in different letter case"],
  [String.raw`smtp = { host = "h", ca_file = "C:\Users\me\ca.pem" }`, "is a Windows path"],
])("%s is refused with its cause", (lines, cause) => {
  const message = refusal(WORK + lines);
  expect(message).toContain(`config_error: ${FILE}`);
  expect(message).toContain(cause);
});

test.each([
  "password = hunter2",
  'password = "hunter2',
  String.raw`password = "hunter2\q"`,
  "password = “hunter2”",
  'pasword = "hunter2"',
  'password_env = "hunter2!"',
  'port = "hunter2"',
  'password = "hunter2"\nport 25',
])("the error for %s does not show the password", (line) => {
  const message = refusal(`${WORK}[accounts.work.smtp]\nhost = "h"\n${line}`);
  expect(message).toMatch(/^config_error/);
  expect(message).not.toContain("hunter2");
});

test("a newer format is refused before its keys are judged", () => {
  expect(refusal("version = 2\nnovelty = 1")).toContain("Update Postwright");
});

test("tokens cannot be pointed at a clear-text address elsewhere", () => {
  const graph = '[accounts.a]\ntype = "microsoft365"\nclient_id = "x"\ngraph_url = ';
  expect(refusal(`${graph}"http://graph.example.org"`)).toContain("is not an https:// address");
  expect(refusal(`${graph}"http://127.0.0.1:1"`)).toBe("accepted");
});

describe("presets", () => {
  test.each([
    ["me@GMail.com", "imap.gmail.com:993 tls", "smtp.gmail.com:465 tls"],
    ["me@icloud.com", "imap.mail.me.com:993 tls", "smtp.mail.me.com:587 starttls"],
    ["me@hotmail.co.uk", "outlook.office365.com:993 tls", "smtp-mail.outlook.com:587 starttls"],
    ["me@yahoo.com", "imap.mail.yahoo.com:993 tls", "smtp.mail.yahoo.com:465 tls"],
    ["me@gmx.de", "imap.gmx.net:993 tls", "mail.gmx.net:465 tls"],
    ["me@163.com", "imap.163.com:993 tls", "smtp.163.com:465 tls"],
    ["me@proton.me", "127.0.0.1:1143 starttls", "127.0.0.1:1025 starttls"],
  ])("%s needs only its address", (address, ...expected) => {
    const { imap, smtp } = source(`address = "${address}"`);
    expect([imap, smtp].map(({ host, port, security }) => `${host}:${port} ${security}`)).toEqual(expected);
  });

  test("supply no host to an account that names its own IMAP server", () => {
    const own = 'address = "me@gmail.com"\nimap = { host = "mail.example.org" }\n';
    expect(source(own).smtp).toBeUndefined();
    expect(refusal(`[accounts.a]\n${own}smtp = { port = 587 }`)).toContain("smtp.host is missing");
  });

  test("do not take a look-alike domain for a provider", () => {
    expect(refusal('[accounts.a]\naddress = "me@gmail.com.example.org"')).toContain("imap.host is missing");
  });

  test("serve a domain of one's own by name, with the provider's OAuth issuer", () => {
    expect(source('address = "me@example.org"\nprovider = "Gmail"\noauth = { client_id = "x" }')).toMatchObject({
      smtp: { host: "smtp.gmail.com" },
      oauth: { issuer: "google" },
    });
  });

  test("skip the certificate check only for a bridge on this computer without a ca_file", () => {
    const verifies = (imap) => source(`address = "me@proton.me"\nimap = { ${imap} }`).imap.verifyCertificate;
    expect(["port = 1144", 'ca_file = "bridge.pem"', 'host = "nas.example.org"'].map(verifies)).toEqual([
      false,
      true,
      true,
    ]);
  });
});

test("an account's key follows its mailbox, not its port or password", () => {
  const key = (imap) => parseConfig(`[accounts.a]\nimap = { ${imap} }`, FILE).accounts[0].key;
  const first = key('host = "h", user = "u"');
  expect(key('host = "h", user = "u", port = 143, password = "x"')).toBe(first);
  expect([key('host = "h", user = "v"'), key('host = "g", user = "u"')]).not.toContain(first);
});
