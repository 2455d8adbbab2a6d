import { existsSync } from "node:fs";
import type { AccountConfig, Config } from "../accounts/config.ts";
import { loadConfig } from "../accounts/load.ts";
import { withItsAllowlists, withMcpEmailServer } from "../compat/mcp-email-server/load.ts";
import { Failure, isFailure } from "../failure.ts";
import { nearest } from "../nearest.ts";
import type { App } from "../services/app.ts";

/** Postwright's own config or, where there is none, mcp-email-server's. */
export function currentConfig(demo: boolean): Config {
  const own = loadConfig({ demo });
  if (demo) return own;
  return own.accounts.length > 0 || existsSync(own.path) ? withItsAllowlists(own) : withMcpEmailServer(own);
}

/** The names of mcp-email-server's accounts, as long as they stand in for a config of our own. */
export function borrowedAccounts(config: Config): string[] {
  try {
    return existsSync(config.path) ? [] : withMcpEmailServer({ ...config, accounts: [] }).accounts.map((a) => a.name);
  } catch (error) {
    if (isFailure(error, "config_error")) return [];
    throw error;
  }
}

export function requireAccounts(accounts: AccountConfig[]): AccountConfig[] {
  if (accounts.length > 0) return accounts;
  throw new Failure("no_account", "No account is set up", "Run `postwright setup`, or try things out with --demo");
}

export function accountNamed(accounts: AccountConfig[], wanted: string | undefined): AccountConfig {
  const names = requireAccounts(accounts).map(({ name }) => name);
  const by = (key: "name" | "address") => accounts.filter((a) => a[key].toLowerCase() === wanted?.toLowerCase());
  const matches = wanted === undefined ? accounts : by("name").length > 0 ? by("name") : by("address");
  if (matches.length === 1 && matches[0]) return matches[0];
  const meant = wanted && nearest(wanted, names);
  const reason = matches.length > 1 ? "More than one account could be meant" : `There is no account ${wanted}`;
  throw new Failure("unknown_account", reason, meant ? `Did you mean ${meant}?` : `Name one of ${names.join(", ")}`);
}

export async function withApp<T>(config: Config, work: (app: App) => Promise<T>): Promise<T> {
  const app = (await import("../services/app.ts")).openApp(config);
  try {
    return await work(app);
  } finally {
    await app.close();
  }
}
