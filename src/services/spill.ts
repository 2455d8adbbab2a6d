import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DAY_MS } from "../limits.ts";

const KEPT_FOR_MS = DAY_MS;

const folderIn = (dataDir: string) => join(dataDir, "results");

export function clearSpilled(dataDir: string): Promise<void> {
  return rm(folderIn(dataDir), { recursive: true, force: true });
}

/** Puts a result that is too large for a response into a private file, and clears out old ones. */
export async function spill(dataDir: string, json: string) {
  const folder = folderIn(dataDir);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const name of await readdir(folder)) {
    const old = await stat(join(folder, name)).catch(() => undefined);
    if (old && Date.now() - old.mtimeMs > KEPT_FOR_MS) await rm(join(folder, name), { force: true });
  }
  const path = join(folder, `${randomUUID()}.json`);
  await writeFile(path, json, { mode: 0o600, flag: "wx" });
  return {
    path,
    bytes: Buffer.byteLength(json),
    sha256: createHash("sha256").update(json).digest("hex"),
    lifetime: "24 hours, unless an account is removed",
  };
}
