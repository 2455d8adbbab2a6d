import { createMaildirBackend } from "../../backends/maildir/backend.ts";
import { createSmtpTransport } from "../../backends/smtp/transport.ts";
import type { Provider } from "../../backends/transport.ts";
import type { AccountConfig, MaildirSource } from "../config.ts";
import { serverOf } from "./server.ts";

export async function connectMaildir(account: AccountConfig<MaildirSource>, dataDir: string): Promise<Provider> {
  const { path, smtp } = account.source;
  return {
    backend: createMaildirBackend(path, account.mailboxes),
    transport: smtp ? createSmtpTransport(serverOf(smtp, account, dataDir, "smtp")) : null,
  };
}
