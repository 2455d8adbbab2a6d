import type { Dirent } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "./disk.ts";
import { type FileName, keyOf, parseFileName } from "./file-name.ts";
import { KEYWORDS_FILE, type Legend, readLegend } from "./flags.ts";

export interface Entry extends FileName {
  key: string;
  path: string;
}

export interface Listing {
  /** Without the messages that are marked for deletion. */
  entries: Map<string, Entry>;
  legend: Legend;
  /** While the folder has this stamp the listing is true. Null where it changed too lately to promise that. */
  stamp: string | null;
}

/** File times are coarse (two seconds on FAT), so a second change this soon after one may leave them as they were. */
const SETTLE_MS = 2_100;

/** Changes whenever a message arrives, leaves or changes its flags. Null where the folder is gone. */
export async function stampOf(folder: string): Promise<{ value: string; settled: boolean } | null> {
  const now = Date.now();
  const stats = await Promise.all(["new", "cur", KEYWORDS_FILE].map((name) => unlessMissing(stat(join(folder, name)))));
  if (!stats[0] && !stats[1]) return null;
  return {
    value: stats.map((each) => (each ? `${each.ino}-${each.mtimeMs}-${each.ctimeMs}` : "")).join("/"),
    settled: stats.every((each) => !each || now - each.ctimeMs > SETTLE_MS),
  };
}

/**
 * A file that another program renames while the directory is being read can be missed. So a busy folder is read
 * again, and what any pass saw counts.
 */
export async function listFolder(folder: string, previous?: Listing): Promise<Listing | null> {
  let before = await stampOf(folder);
  if (!before) return null;
  if (previous?.stamp === before.value) return previous;
  const entries = new Map<string, Entry>();
  for (let pass = 1; ; pass++) {
    await readEntries(folder, entries);
    const legend = await readLegend(folder);
    const after = await stampOf(folder);
    if (!after) return null;
    const still = after.value === before.value;
    if ((still && (before.settled || pass > 1)) || pass === 4) {
      for (const entry of entries.values()) if (entry.letters.includes("T")) entries.delete(entry.key);
      return { entries, legend, stamp: still && before.settled && pass === 1 ? after.value : null };
    }
    before = after;
  }
}

async function readEntries(folder: string, entries: Map<string, Entry>): Promise<void> {
  // Messages travel from new to cur, so in this order one under way is seen twice rather than never.
  for (const directory of [join(folder, "new"), join(folder, "cur")]) {
    for (const file of (await unlessMissing(readdir(directory, { withFileTypes: true }))) ?? []) {
      const path = `${directory}/${file.name}`;
      if (file.name.startsWith(".") || !(file.isFile() || (await linksToFile(file, path)))) continue;
      const name = parseFileName(file.name);
      let key = keyOf(name);
      const rival = entries.get(key);
      // Two files should never share a base, but a careless copy makes it so, and neither may hide the other.
      if (rival && rival.path !== path) key += await distinction(rival.path, path);
      entries.set(key, { ...name, key, path });
    }
  }
}

async function linksToFile(file: Dirent, path: string): Promise<boolean> {
  return file.isSymbolicLink() && ((await stat(path).catch(() => null))?.isFile() ?? false);
}

async function distinction(first: string, second: string): Promise<string> {
  const [a, b] = await Promise.all([unlessMissing(stat(first)), unlessMissing(stat(second))]);
  return a && b && a.ino !== b.ino ? `/${b.ino}` : "";
}
