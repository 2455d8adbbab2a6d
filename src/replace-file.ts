import { randomUUID } from "node:crypto";
import { mkdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf, Failure, messageOf } from "./failure.ts";

/** Writes a file whole or not at all. A new one is private; an old one keeps its permissions and any link to it. */
export async function replaceFile(path: string, content: string | Buffer): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => null);
  const temporary = `${target}.${randomUUID()}.tmp`;
  try {
    await mkdir(dirname(target), { recursive: true, mode: 0o700 });
    await writeFile(temporary, content, { mode: existing ? existing.mode & 0o777 : 0o600, flag: "wx", flush: true });
    await rename(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    const reason = `${path} cannot be written (${codeOf(error) ?? messageOf(error)})`;
    throw new Failure("storage_error", reason, "Check its folder's permissions and free space");
  }
}
