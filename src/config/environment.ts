import type { AccountConfig } from "./config.ts";
import { type Inherited, readAccount } from "./file/account.ts";
import { Table } from "./file/table.ts";

/** An account given by variables alone, which is how a bundle's settings form arrives. */
export function environmentAccount(inherited: Inherited): AccountConfig | undefined {
  const address = variable("ADDRESS");
  if (!address) return undefined;
  const smtpHost = variable("SMTP_HOST");
  const entry = {
    address,
    name: variable("NAME"),
    mode: variable("MODE") ?? "ask",
    format: variable("FORMAT") ?? "rich",
    imap: {
      host: variable("IMAP_HOST"),
      user: variable("USER"),
      password_env: variable("PASSWORD") && "POSTWRIGHT_PASSWORD",
    },
    smtp: smtpHost && { host: smtpHost },
  };
  return readAccount(address, new Table(entry, "The account in POSTWRIGHT_ADDRESS"), inherited);
}

/** Hosts pass a field that was left blank as its own placeholder. */
export function variable(name: string): string | undefined {
  const value = process.env[`POSTWRIGHT_${name}`]?.trim();
  return value && !/^\$\{user_config\.\w+\}$/.test(value) ? value : undefined;
}
