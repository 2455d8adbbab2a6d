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
  // Messages travel from new to cur, so in this order one under way is seen twice rather than never.
  const files = new Map(["new", "cur"].map((name) => [join(folder, name), new Set<string>()]));
  for (let pass = 1; ; pass++) {
    for (const [directory, names] of files) await readNames(directory, names);
    const legend = await readLegend(folder);
    const after = await stampOf(folder);
    if (!after) return null;
    const still = after.value === before.value;
    if ((still && (before.settled || pass > 1)) || pass === 4) {
      return { entries: await entriesOf(files), legend, stamp: still && pass === 1 ? after.value : null };
    }
    before = after;
  }
}

async function readNames(directory: string, names: Set<string>): Promise<void> {
  for (const file of (await unlessMissing(readdir(directory, { withFileTypes: true }))) ?? []) {
    if (file.name.startsWith(".")) continue;
    const target = file.isSymbolicLink() ? await stat(join(directory, file.name)).catch(() => null) : file;
    if (target?.isFile()) names.add(file.name);
  }
}

async function entriesOf(files: Map<string, Set<string>>): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  for (const [directory, names] of files) {
    for (const name of names) {
      const { base, separator, letters } = parseFileName(name);
      const entry = { base, separator, letters, key: keyOf(base), path: `${directory}/${name}` };
      const rival = entries.get(entry.key);
      if (rival) {
        const [first, second] = await Promise.all([rival, entry].map(({ path }) => unlessMissing(stat(path))));
        if (first && !second) continue;
        // Two files should never share a base, but a careless copy makes it so, and neither may hide the other.
        if (first && second && first.ino !== second.ino) entry.key += `/${second.ino}`;
      }
      entries.set(entry.key, entry);
    }
  }
  for (const { key, letters } of entries.values()) if (letters.includes("T")) entries.delete(key);
  return entries;
}
