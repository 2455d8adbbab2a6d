import { join } from "node:path";
import { Failure } from "../../failure.ts";
import type { Placement } from "../../mail/email.ts";
import { splitColor } from "../colors.ts";
import { noSuchMailbox, notFound } from "../outcome.ts";
import { isMissing, makeDirectory } from "./disk.ts";
import { extendLegend, flagsOf, type Legend } from "./flags.ts";
import { type Entry, type Listing, listFolder } from "./listing.ts";

/** One mailbox on disk, which other programs may change at any moment. */
export class Folder {
  #listing: Listing | undefined;

  constructor(
    readonly name: string,
    readonly path: string,
  ) {}

  async list(): Promise<Listing> {
    const listing = await this.#relist();
    if (!listing) throw noSuchMailbox(this.name);
    return listing;
  }

  async #relist(): Promise<Listing | undefined> {
    this.#listing = (await listFolder(this.path, this.#listing)) ?? undefined;
    return this.#listing;
  }

  /**
   * Finds files for one batch. A file's name is all of its state, so the last listing serves until `work` finds the
   * file missing; and the batch lists again only then, not once for each message that is gone.
   */
  locator(): Locate {
    let current = false;
    return async (key, work) => {
      for (let tries = 0; tries < 10; tries++) {
        const listing = this.#listing;
        const entry = listing?.entries.get(key);
        if (listing && entry) {
          try {
            return await work(entry);
          } catch (error) {
            if (!isMissing(error)) throw error;
            listing.stamp = null;
          }
        } else if (current) throw notFound({ mailbox: this.name, key });
        await this.#relist();
        current = true;
      }
      throw new Failure("provider_error", "Another program keeps renaming the message's file", "Try again");
    };
  }

  /** Notes a change made here, to spare the next call a listing. */
  note(key: string, entry: Entry | null): void {
    if (!this.#listing) return;
    this.#listing.stamp = null;
    if (entry) this.#listing.entries.set(key, entry);
    else this.#listing.entries.delete(key);
  }

  placement({ key, letters }: Entry, legend: Legend): Placement {
    const stored = flagsOf(letters, legend);
    const placement = { ref: { mailbox: this.name, key }, mailboxes: [this.name], flags: stored };
    // Only F and keywords bear on the colour, and most messages have neither.
    return /[Fa-z]/.test(letters) ? { ...placement, ...splitColor(stored) } : placement;
  }

  /** Readies the folder to store these flags. Archives and version control drop empty directories. */
  async prepare(flags: string[]): Promise<Legend> {
    for (const directory of ["cur", "new", "tmp"]) await makeDirectory(join(this.path, directory));
    return extendLegend(this.path, flags, async () =>
      [...(await this.list()).entries.values()].map((entry) => entry.letters).join(""),
    );
  }
}

/** Runs `work` on the file that holds the message now, again if it is renamed meanwhile. Throws `not_found`. */
type Locate = <T>(key: string, work: (entry: Entry) => Promise<T>) => Promise<T>;
