import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../../failure.ts";
import { tryLock } from "../../store/lock.ts";
import type { AccountConfig } from "../config.ts";
import { openSecrets } from "../secrets.ts";
import { openVault } from "./vault.ts";

/** Runs `work` while no other thread or process has the account's tokens, since a refresh token may work only once. */
export async function withVault<T>(
  account: AccountConfig,
  dataDir: string,
  work: (vault: ReturnType<typeof openVault>) => Promise<T>,
): Promise<T> {
  // The holder may spend one whole time limit on its request.
  const deadline = Date.now() + 2 * account.timeoutMs;
  while (Date.now() < deadline) {
    const release = tryLock(dataDir, `sign-in ${account.key}`);
    if (release) return work(openVault(openSecrets(dataDir), account.key)).finally(release);
    await sleep(15 + Math.random() * 30);
  }
  throw new Failure("timeout", `Another process is still renewing the sign-in of ${account.name}`, "Try again");
}
