import { isDeepStrictEqual } from "node:util";
import { Failure, toFailure } from "../failure.ts";
import type { Config } from "./config.ts";
import { sameEntry } from "./key.ts";

/** The config as its file has it, for a process that outlives an edit. */
export class LiveConfig {
  #usable: Config;
  #current: Config;
  #justRead = false;

  /** Throws if the config is broken from the start. */
  constructor(private readonly load: () => Config) {
    this.#usable = load();
    this.#current = this.#usable;
  }

  /** Reads the file at most once until control returns to the event loop. While it is broken: the last usable settings, marked. */
  get current(): Config {
    return this.#justRead ? this.#current : this.#read();
  }

  /** For the moment before an effect. Throws unless the file still says of this account what `opened` said. */
  assertUnchanged(opened: Config, { key, name }: { key: string; name: string }): void {
    const now = this.#read();
    if (now.broken) throw now.broken;
    const entryIn = ({ accounts }: Config) => accounts.find((entry) => sameEntry(entry.key, key));
    if (isDeepStrictEqual(entryIn(now), entryIn(opened))) return;
    throw new Failure(
      "config_error",
      `The settings of account ${name} were changed while this was under way, so it was stopped`,
      "Try again under the new settings",
    );
  }

  #read(): Config {
    try {
      const loaded = this.load();
      // Equal settings keep their identity, which is how users of the config see that nothing has changed.
      if (!isDeepStrictEqual(loaded, this.#usable)) this.#usable = loaded;
      this.#current = this.#usable;
    } catch (error) {
      if (this.#usable.accounts.length === 0) throw error;
      const { reason, next } = toFailure(error);
      const broken = new Failure(
        "config_error",
        `Nothing is changed or sent while the config is broken: ${reason}`,
        next,
      );
      this.#current = { ...this.#usable, broken, warnings: [broken.message, ...this.#usable.warnings] };
    }
    if (!this.#justRead) process.nextTick(() => (this.#justRead = false));
    this.#justRead = true;
    return this.#current;
  }
}
