import { createHash } from "node:crypto";
import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure, messageOf } from "../../failure.ts";
import type { AccountConfig } from "../config.ts";
import { openSecrets } from "../secrets.ts";
import { openVault } from "./vault.ts";

/**
 * Runs `work` while no other thread or process has the account's tokens. The lock is SQLite's, on an empty file:
 * the system releases it when its holder dies, so it is never stale and never has to be broken.
 */
export async function withVault<T>(
  account: AccountConfig,
  dataDir: string,
  work: (vault: ReturnType<typeof openVault>) => Promise<T>,
): Promise<T> {
  const { DatabaseSync } = await import("@photostructure/sqlite");
  const folder = join(dataDir, "locks");
  const path = join(folder, `sign-in-${createHash("sha256").update(account.key).digest("hex").slice(0, 16)}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = new DatabaseSync(path, { timeout: 0 });
  const acquire = () => {
    try {
      lock.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
      return true;
    } catch (error) {
      if (/locked|busy/i.test(messageOf(error))) return false;
      throw error;
    }
  };
  try {
    chmodSync(path, 0o600);
    // The holder may spend one whole time limit on its request.
    const deadline = Date.now() + 2 * account.timeoutMs;
    while (!acquire()) {
      if (Date.now() > deadline) {
        throw new Failure("timeout", `Another process is still renewing the sign-in of ${account.name}`, "Try again");
      }
      await sleep(15 + Math.random() * 30);
    }
    return await work(openVault(openSecrets(dataDir), account.key));
  } finally {
    lock.close();
  }
}
