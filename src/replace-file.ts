import { randomUUID } from "node:crypto";
import { mkdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";

/** Writes a file whole or not at all. A new one is private; an old one keeps its permissions and any link to it. */
export async function replaceFile(path: string, content: string | Buffer): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => null);
  const temporary = `${target}.${randomUUID()}.tmp`;
  await mkdir(dirname(target), { recursive: true, mode: 0o700 });
  try {
    await writeFile(temporary, content, { mode: existing ? existing.mode & 0o777 : 0o600, flag: "wx", flush: true });
    await rename(temporary, target);
  } finally {
    await rm(temporary, { force: true });
  }
}
