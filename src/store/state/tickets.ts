import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * An empty file for each scheduled send, by which a restored state is noticed. It lasts only while the send waits, so an
 * older state misses it, and one from a backup is another file, with another stamp. A lost ticket only holds its mail.
 */
export class Tickets {
  constructor(private readonly folder: string) {}

  /** Gives its stamp. */
  issue(id: string): string | null {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.folder, id), "", { mode: 0o600 });
    return this.stampOf(id);
  }

  /** Some file systems reuse an inode, and some backups keep the time of birth. */
  stampOf(id: string): string | null {
    const file = statSync(join(this.folder, id), { bigint: true, throwIfNoEntry: false });
    return file ? `${file.ino} ${file.birthtimeNs}` : null;
  }

  remove(id: string): void {
    rmSync(join(this.folder, id), { force: true });
  }
}
