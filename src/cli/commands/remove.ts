import { rm } from "node:fs/promises";
import type { AccountConfig, Config } from "../../accounts/config.ts";
import { expandAccounts } from "../../accounts/expand.ts";
import { withoutTable } from "../../accounts/file/edit.ts";
import { readConfigText } from "../../accounts/file/toml.ts";
import { parseConfig } from "../../accounts/load.ts";
import { KEYCHAIN_SERVICE, openSecrets } from "../../accounts/secrets.ts";
import { replaceFile } from "../../replace-file.ts";
import { accountNamed, currentConfig, withApp } from "../config.ts";
import { openDialogue } from "../dialogue.ts";
import { atTerminal } from "../output/terminal.ts";
import { serversOf, usesOAuth } from "../sign-in.ts";

export async function remove(name: string, flags: { demo: boolean; yes?: boolean }): Promise<void> {
  const config = currentConfig(flags.demo);
  const account = accountNamed(config.accounts, name);
  const talk = await openDialogue(atTerminal() && !flags.yes, "Postwright");
  if (flags.demo) {
    await rm(config.dataDir, { recursive: true, force: true });
    return talk.end("Removed the demo mailbox. The next command with --demo makes a fresh one.");
  }
  const text = readConfigText(config.path) ?? "";
  const ours = parseConfig(text, config.path).accounts.some(({ key }) => key === account.key);
  const edited = ours ? withoutTable(text, config.path, ["accounts", account.name]) : null;
  const question = `Remove ${account.name} with its index, ids, held mail and secrets? Your mail is not touched.`;
  if (talk.interactive && !(await talk.confirm(question, false))) return talk.end("Nothing was removed.");

  // The entry goes last: as long as it is there, a removal that broke off can be repeated.
  await forgetData(account, config);
  await forgetSecrets(account, config.dataDir);
  if (edited !== null) await replaceFile(config.path, edited);
  talk.end(
    ours
      ? `Removed ${account.name}. Restart any MCP host that is running, so that it lets go of the account too.`
      : `Removed ${account.name}'s index and secrets. It is not defined in ${config.path}, so remove it where it is.`,
  );
}

async function forgetData(entry: AccountConfig, config: Config): Promise<void> {
  const accounts = await expandAccounts({ ...config, accounts: [entry] });
  await withApp(config, async (app) => {
    for (const key of new Set([entry, ...accounts].map((account) => account.key))) {
      app.indexing.forget(key);
      app.state.forget(key);
    }
  });
}

async function forgetSecrets(account: AccountConfig, dataDir: string): Promise<void> {
  if (usesOAuth(account)) await (await import("../../accounts/oauth/tokens.ts")).forgetTokens(account, dataDir);
  for (const source of Object.values(serversOf(account)).flatMap((server) => server?.password ?? [])) {
    if (source.from === "keychain" && source.service === KEYCHAIN_SERVICE)
      await openSecrets(dataDir).delete(source.entry);
  }
}
