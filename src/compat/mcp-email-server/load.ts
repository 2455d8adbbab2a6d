import type { AccountConfig, Config, PasswordSource, ServerConfig } from "../../config/config.ts";
import { readAccount } from "../../config/file/account.ts";
import { Table } from "../../config/file/table.ts";
import { parseToml, readConfigText } from "../../config/file/toml.ts";
import { patterns } from "../../config/file/values.ts";
import { expandPath } from "../../config/paths.ts";
import { Failure } from "../../failure.ts";
import { readEnvironment } from "./environment.ts";
import { type Translated, translateAccount, translateSettings } from "./translate.ts";

interface Imported {
  /** The top-level settings and each account's table, in Postwright's words. */
  settings: { allow_downloads: boolean; allow_attachment_content: boolean };
  accounts: { entry: Record<string, unknown>; account: AccountConfig }[];
  warnings: string[];
}

/** mcp-email-server's config file and environment, or null where there is neither. */
export function readMcpEmailServer(): Imported | null {
  const env = readEnvironment();
  const path = expandPath(env.path ?? "~/.config/mcp-email-server/config.toml");
  const text = readConfigText(path);
  const fromVariables = env.account();
  if (text === null && !fromVariables) return null;

  const warnings: string[] = [];
  const file = new Table(parseToml(text ?? "", path), path);
  const { settings, restrictions } = translateSettings(file, env.settings, warnings);
  const byName = new Map<string, Translated>();
  for (const table of [...file.tables("emails"), ...(fromVariables ? [fromVariables] : [])]) {
    const translated = translateAccount(table, warnings);
    if (table !== fromVariables && byName.has(translated.name.toLowerCase())) {
      throw table.failure("account_name", "is used twice", "Give each account a name of its own");
    }
    byName.set(translated.name.toLowerCase(), translated);
  }
  if (byName.size === 0) {
    warnings.push(
      `${path} holds no accounts. Newer releases of mcp-email-server keep them in a database of their own, which ` +
        "Postwright cannot read: add them with `postwright setup`.",
    );
  }
  const accounts = [...byName.values()].map((translated) => {
    const entry = { ...translated.entry, ...restrictions };
    return { entry, account: toAccount({ ...translated, entry }, settings) };
  });
  return { settings, accounts, warnings };
}

function toAccount({ name, origin, entry, passwords }: Translated, settings: Imported["settings"]): AccountConfig {
  // There `@example.org` matches no address, while here it would allow the whole domain.
  const domain = [entry.allowed_recipients, entry.allowed_senders].flat().find((item) => String(item).startsWith("@"));
  if (domain) {
    const reason = `mcp-email-server's allowlist entry ${domain} matches no address`;
    throw new Failure("config_error", reason, `Write *${domain} to allow the domain, or remove it`);
  }
  const account = readAccount(name, new Table(entry, origin, `account ${name}: `), settings);
  if (account.source.type !== "imap") return account;
  const { imap, smtp } = account.source;
  // Our own keychain entry comes before theirs, so that `postwright login` can mend one that is stale or unreadable.
  const using = (server: ServerConfig, password?: PasswordSource) => ({
    ...server,
    password: password ? server.password.toSpliced(password.from === "keychain" ? 1 : 0, 0, password) : server.password,
  });
  const servers = { imap: using(imap, passwords.imap), smtp: smtp && using(smtp, passwords.smtp ?? passwords.imap) };
  return { ...account, source: { ...account.source, ...servers } };
}

/** `defaults` is the config of someone who has no file of Postwright's. */
export function withMcpEmailServer(defaults: Config): Config {
  const imported = readMcpEmailServer();
  if (!imported) return defaults;
  return {
    ...defaults,
    allowDownloads: imported.settings.allow_downloads,
    allowAttachmentContent: imported.settings.allow_attachment_content,
    accounts: imported.accounts.map(({ account }) => account),
    warnings: imported.warnings,
  };
}

/**
 * An import at a terminal does not see the variables in an MCP host's entry. Their allowlists therefore go on holding
 * for each account that has none of its own.
 */
export function withItsAllowlists(config: Config): Config {
  const { settings } = readEnvironment();
  const { restrictions } = translateSettings(settings, settings, []);
  const lists = new Table(restrictions, settings.file);
  const [recipients, senders] = [lists.get("allowed_recipients", patterns), lists.get("allowed_senders", patterns)];
  const isOpen = ({ allowedRecipients, allowedSenders }: AccountConfig) =>
    (recipients && !allowedRecipients) || (senders && allowedSenders.length === 0);
  const names = config.accounts.filter(isOpen).map(({ name }) => name);
  if (names.length === 0) return config;
  const accounts = config.accounts.map((account) => ({
    ...account,
    allowedRecipients: account.allowedRecipients ?? recipients ?? null,
    allowedSenders: account.allowedSenders.length > 0 ? account.allowedSenders : (senders ?? []),
  }));
  const warning = `The allowlists in MCP_EMAIL_SERVER_ALLOWED_* still hold for ${names.join(", ")}: move them to ${config.path}.`;
  return { ...config, accounts, warnings: [...config.warnings, warning] };
}
