import { randomBytes } from "node:crypto";

/** `1700000000.M1P2.host,U=7:2,FS` is a base that names the message, then a letter for each flag. */
export interface FileName {
  base: string;
  separator: string;
  letters: string;
}

/** Windows forbids the colon; mbsync writes a semicolon there, and others an exclamation mark. */
const SEPARATOR = process.platform === "win32" ? ";" : ":";

export function parseFileName(name: string): FileName {
  const [, base = name, separator = SEPARATOR, letters = ""] = /^(.+)([:;!])2,([A-Za-z]*)(?:,.*)?$/.exec(name) ?? [];
  return { base, separator, letters };
}

export function formatFileName({ base, separator, letters }: FileName): string {
  return `${base}${separator}2,${[...new Set(letters)].sort().join("")}`;
}

/** The base without the UID that mbsync adds to it later. */
export function keyOf(base: string): string {
  return base.replace(/,U=\d+/, "");
}

/**
 * A name that no file has had. A moved message gets one too: it can then overwrite nothing, and it sheds the UID
 * that would corrupt mbsync's view of the other folder.
 */
export function freshFileName(received: number, letters: string, separator = SEPARATOR): FileName {
  const seconds = Math.max(0, Math.floor(received / 1000));
  return { base: `${seconds}.P${process.pid}R${randomBytes(10).toString("hex")}.postwright`, separator, letters };
}

/** Sorts by arrival without touching the file: names start with the time, and mbsync's UID breaks a tie. */
export function arrivalOrder({ base }: FileName): number {
  const uid = Number(/,U=(\d+)/.exec(base)?.[1] ?? 0);
  return (Number.parseInt(base, 10) || 0) + Math.min(uid / 1e6, 0.999999);
}
