import { messageOf } from "../failure.ts";
import { lockPath } from "./lock.ts";
import { openFile } from "./sqlite.ts";

// Which kinds of process are running: a shared lock, which the system releases the moment its holder dies.
// It is also held for each account, since one from a host's variables is unknown to other processes of its data folder.

type Kind = "scheduler" | "service";

const pathOf = (dataDir: string, kind: Kind, account = "") => lockPath(dataDir, `running ${kind} ${account}`);

/** One process's sign that it is running, and for which accounts. */
export class Presence {
  readonly #held = new Map<string, { close(): void }>();

  constructor(
    private readonly dataDir: string,
    private readonly kind: Kind,
  ) {}

  /** Call it again to follow an edit to the config. */
  announce(accounts: { key: string }[]): void {
    this.#hold([...accounts.map(({ key }) => key), ""]);
  }

  withdraw(): void {
    this.#hold([]);
  }

  #hold(keys: string[]): void {
    for (const [key, handle] of this.#held) {
      if (keys.includes(key)) continue;
      handle.close();
      this.#held.delete(key);
    }
    for (const key of keys.filter((each) => !this.#held.has(each))) {
      const handle = openFile(pathOf(this.dataDir, this.kind, key), 10_000);
      this.#held.set(key, handle);
      handle.exec("BEGIN; SELECT 1 FROM sqlite_schema");
    }
  }
}

/** With the key of an entry of the config, whether one is running that has this account. */
export function isPresent(dataDir: string, kind: Kind, account?: string): boolean {
  // The wait outlasts another process's asking the same.
  const handle = openFile(pathOf(dataDir, kind, account), 20);
  try {
    handle.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return false;
  } catch (error) {
    if (/locked|busy/i.test(messageOf(error))) return true;
    throw error;
  } finally {
    handle.close();
  }
}
