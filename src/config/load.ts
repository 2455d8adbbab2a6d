import { join } from "node:path";
import { isFailure } from "../failure.ts";
import type { AccountConfig, Config } from "./config.ts";
import { environmentAccount, variable } from "./environment.ts";
import { readAccount } from "./file/account.ts";
import { TOP } from "./file/schema.ts";
import { isTable, Table } from "./file/table.ts";
import { parseToml, readConfigText } from "./file/toml.ts";
import { configPath, dataDir, expandPath } from "./paths.ts";

const FORMAT_VERSION = 1;
/** Without what concerns accounts alone, which the demo does not read. */
const SETTINGS = TOP.omit({ accounts: true, index_attachments: true, max_sends_per_hour: true });
const INHERITED = TOP.pick({ index_attachments: true, max_sends_per_hour: true, allow_attachment_content: true });

/** No file is no accounts. A file that cannot be used as written throws `config_error`. */
export function loadConfig({ demo = false }: { demo?: boolean } = {}): Config {
  const path = configPath();
  if (demo) return demoConfig(path);
  const top = topTable(readConfigText(path) ?? "", path);
  const config = configOf(top);
  const extra = environmentAccount(top.read(INHERITED));
  // The file's account of the same address wins, with its restrictions.
  const inFile = config.accounts.some(({ address }) => address.toLowerCase() === extra?.address.toLowerCase());
  return extra && !inFile ? { ...config, accounts: [...config.accounts, extra] } : config;
}

export function parseConfig(text: string, path: string): Config {
  return configOf(topTable(text, path));
}

const configOf = (top: Table): Config => ({ ...readSettings(top), accounts: readAccounts(top) });

function topTable(text: string, path: string): Table {
  const top = new Table(parseToml(text, path), path);
  if ((top.get("version", TOP.shape.version) ?? FORMAT_VERSION) > FORMAT_VERSION) {
    throw top.failure("version", "is that of a newer Postwright", "Update Postwright");
  }
  return top.only(TOP);
}

function readSettings(top: Table, downloads = expandPath("~/Downloads/postwright")): Omit<Config, "accounts"> {
  const settings = top.read(SETTINGS);
  return {
    path: top.file,
    dataDir: dataDir(),
    attachmentDirs: settings.attachment_dirs.map((path) => top.resolve(path)),
    downloadDir: settings.download_dir ? top.resolve(settings.download_dir) : downloads,
    allowDownloads: settings.allow_downloads,
    allowAttachmentContent: settings.allow_attachment_content,
    maxResultBytes: settings.max_result_bytes,
    approval: settings.approval,
    warnings: [],
  };
}

function readAccounts(top: Table): AccountConfig[] {
  const inherited = top.read(INHERITED);
  const tables = top.value("accounts") ?? {};
  if (!isTable(tables) || !Object.values(tables).every(isTable)) {
    throw top.failure("accounts", "has settings outside a named account", "Head each account with [accounts.NAME]");
  }
  const seen = new Set<string>();
  return Object.entries(tables).map(([name, value]) => {
    const key = `accounts.${name}`;
    if (!isAccountName(name)) throw top.failure(key, "is not a usable name", "Choose a short name such as work");
    if (seen.has(name.toLowerCase())) throw top.failure(key, "is there twice, in different letter case", "Rename one");
    seen.add(name.toLowerCase());
    return readAccount(name, top.child(key, value), inherited);
  });
}

export const isAccountName = (name: string) => /^\P{C}{1,100}$/u.test(name) && name === name.trim();

/** The demo keeps the user's settings on files and sizes, but never depends on them or sees their accounts. */
function demoConfig(path: string): Config {
  const folder = join(dataDir(), "demo");
  const settingsIn = (text: string) => readSettings(topTable(text, path), join(folder, "downloads"));
  let settings: Omit<Config, "accounts">;
  try {
    settings = settingsIn(readConfigText(path) ?? "");
  } catch (error) {
    if (!isFailure(error, "config_error")) throw error;
    settings = settingsIn("");
  }
  const source = { type: "maildir", path: join(folder, "mail") } as const;
  const entry = {
    ...source,
    address: "sam@example.org",
    name: "Sam Rivera",
    description: "Made-up mail to try things on",
    mode: variable("MODE"),
  };
  const account = readAccount("demo", new Table(entry, path));
  return { ...settings, dataDir: folder, accounts: [{ ...account, source: { ...source, demo: true } }] };
}
