import { createHash } from "node:crypto";
import { type FSWatcher, watch } from "node:fs";
import { join } from "node:path";
import { batches } from "../../batches.ts";
import type { ChangePage } from "../backend.ts";
import { arrivalOrder } from "./file-name.ts";
import { flagsOf } from "./flags.ts";
import type { Folder } from "./folder.ts";
import { stampOf } from "./listing.ts";

const VERSION = "1";
const PAGE = 1_000;

/** The flags of each message as last reported, under the digest that the cursor carries. */
const reported = new WeakMap<Folder, { digest: string; flags: Map<string, string> }>();

/**
 * The cursor holds the folder's stamp and a digest of its listing. An unchanged stamp costs three `stat` calls; a
 * listing that this process remembers gives the difference; anything else gives the whole folder.
 */
export async function changesSince(folder: Folder, cursor: string | null): Promise<ChangePage[]> {
  const [version, oldDigest, oldStamp] = cursor?.split(" ") ?? [];
  const usable = version === VERSION;
  if (cursor && usable && oldStamp === (await stampOf(folder.path))?.value) {
    return [{ whole: false, changed: [], removed: [], cursor }];
  }

  const { entries, legend, stamp } = await folder.list();
  const flags = new Map([...entries].map(([key, { letters }]) => [key, flagsOf(letters, legend).join(" ")]));
  const lines = [...flags].map(([key, value]) => `${key} ${value}`);
  const digest = createHash("sha256").update(lines.sort().join("\n")).digest("base64url");
  const last = reported.get(folder);
  reported.set(folder, { digest, flags });

  const before = usable ? [{ digest, flags }, last].find((each) => each?.digest === oldDigest)?.flags : undefined;
  const changed = [...entries.values()]
    .filter(({ key }) => before?.get(key) !== flags.get(key))
    .map((entry) => ({ order: arrivalOrder(entry), placement: folder.placement(entry, legend) }))
    .sort((a, b) => b.order - a.order)
    .map(({ placement }) => placement);
  const whole = !before;
  const pages = [...batches(changed, PAGE)];
  const final = pages.pop() ?? [];
  const removed = [...(before?.keys() ?? [])].filter((key) => !flags.has(key));
  return [
    ...pages.map((page) => ({ whole, changed: page, removed: [] })),
    { whole, changed: final, removed, cursor: `${VERSION} ${digest} ${stamp ?? "-"}` },
  ];
}

/** Null where the system has no watches to give; the caller then polls. */
export function watchFolder(folder: Folder, onChange: () => void, onEnd: () => void): (() => void) | null {
  const watchers: FSWatcher[] = [];
  let pending: NodeJS.Timeout | undefined;
  const stop = () => {
    clearTimeout(pending);
    for (const watcher of watchers.splice(0)) watcher.close();
  };
  const end = () => {
    if (watchers.length === 0) return;
    stop();
    onEnd();
  };
  // A sync by another program renames thousands of files in a burst, which is one change.
  const changed = () => {
    pending ??= setTimeout(async () => {
      const there = await stampOf(folder.path).catch(() => null);
      pending = undefined;
      if (!there) end();
      else if (watchers.length > 0) onChange();
    }, 50).unref();
  };
  try {
    // The folder itself is watched for its keywords, and to learn that it was renamed.
    for (const directory of ["new", "cur", "."]) {
      watchers.push(watch(join(folder.path, directory), { persistent: false }, changed).on("error", end));
    }
    return stop;
  } catch {
    stop();
    return null;
  }
}
