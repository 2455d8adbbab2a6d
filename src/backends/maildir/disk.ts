import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf, Failure, messageOf } from "../../failure.ts";

export const isMissing = (error: unknown): boolean => ["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "");

/** Null where the file is not there. Any other error means "could not tell", and is thrown. */
export async function unlessMissing<T>(work: Promise<T>): Promise<T | null> {
  try {
    return await work;
  } catch (error) {
    if (isMissing(error)) return null;
    throw error;
  }
}

export function diskFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const reason = `The Maildir could not be used (${messageOf(error)})`;
  return ["EACCES", "EPERM", "EROFS"].includes(codeOf(error) ?? "")
    ? new Failure("permission_denied", reason, "Check the owner and permissions of the folder")
    : new Failure("storage_error", reason, "Check the disk and its free space, then try again");
}

export async function onDisk<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw diskFailure(error);
  }
}

export async function makeDirectory(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 });
}

/** Makes renames in a directory survive a power cut. Windows and some network file systems cannot do it. */
export async function syncDirectory(path: string): Promise<void> {
  const directory = await open(path, "r").catch(() => null);
  await directory?.sync().catch(() => {});
  await directory?.close();
}

/** No reader ever sees part of the file, and it is on the disk before this returns. */
export async function writeThrough(temporary: string, path: string, content: Buffer, time?: Date): Promise<void> {
  try {
    const file = await open(temporary, "w", 0o600);
    try {
      await file.writeFile(content);
      if (time) await file.utimes(time, time);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
  await syncDirectory(dirname(path));
}
