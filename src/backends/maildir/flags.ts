import { readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, Failure } from "../../failure.ts";
import { ANSWERED, DRAFT, FLAGGED, hasFlag, SEEN } from "../../mail/email.ts";
import { isAtom } from "../spelling.ts";
import { unlessMissing, writeThrough } from "./disk.ts";

/** The flag that each letter of a file name stands for in one folder. */
export type Legend = Map<string, string>;

export const KEYWORDS_FILE = "dovecot-keywords";
const SYSTEM = Object.entries({ S: SEEN, F: FLAGGED, R: ANSWERED, D: DRAFT });
const KEYWORD_LETTERS = "abcdefghijklmnopqrstuvwxyz";
const LOCK_WAIT_MS = 10_000;
/** Dovecot's own limit. */
const LOCK_STALE_MS = 120_000;

export async function readLegend(folder: string): Promise<Legend> {
  const text = (await unlessMissing(readFile(join(folder, KEYWORDS_FILE), "utf8"))) ?? "";
  const legend = new Map(SYSTEM);
  for (const [, index, keyword] of text.matchAll(/^(\d+) (\S+)/gm)) {
    const letter = KEYWORD_LETTERS[Number(index)];
    if (letter && keyword) legend.set(letter, keyword);
  }
  return legend;
}

export function flagsOf(letters: string, legend: Legend): string[] {
  return [...letters].map((letter) => legend.get(letter)).filter((flag) => flag !== undefined);
}

export function lettersOf(flags: string[], legend: Legend): string {
  return [...legend].flatMap(([letter, flag]) => (hasFlag(flags, flag) ? letter : [])).join("");
}

/** A legend that has a letter for each of these flags. `inUse` gives the letters that files already carry. */
export async function extendLegend(folder: string, flags: string[], inUse: () => Promise<string>): Promise<Legend> {
  const known = await readLegend(folder);
  const missing = flags.filter((flag) => !lettersOf([flag], known));
  if (missing.length === 0) return known;
  missing.forEach(assertKeyword);
  const taken = await inUse();
  return withLock(folder, async () => {
    const legend = await readLegend(folder);
    for (const keyword of missing) {
      if (lettersOf([keyword], legend)) continue;
      const letter = [...KEYWORD_LETTERS].find((each) => !legend.has(each) && !taken.includes(each));
      if (!letter) {
        throw new Failure("limit_exceeded", "A Maildir folder holds at most 26 different tags", "Use an existing tag");
      }
      legend.set(letter, keyword);
    }
    const lines = [...KEYWORD_LETTERS].map((letter, index) =>
      legend.has(letter) ? `${index} ${legend.get(letter)}\n` : "",
    );
    const path = join(folder, KEYWORDS_FILE);
    await writeThrough(`${path}.lock`, path, Buffer.from(lines.join("")));
    return legend;
  });
}

function assertKeyword(keyword: string): void {
  if (isAtom(keyword) && keyword.length <= 128) return;
  throw new Failure(
    "invalid_argument",
    `${JSON.stringify(keyword)} cannot be a tag in a Maildir`,
    'Use ASCII letters, digits and punctuation, without spaces or any of ( ) { % * " \\ ]',
  );
}

/** Holds the lock that Dovecot takes for the same job, so that two writers never give one letter two meanings. */
async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const lock = join(folder, "dovecot-uidlist.lock");
  for (const deadline = Date.now() + LOCK_WAIT_MS; ; await sleep(20)) {
    try {
      await writeFile(lock, "", { flag: "wx", mode: 0o600 });
      break;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
    const held = await unlessMissing(stat(lock));
    if (held && Date.now() - held.mtimeMs > LOCK_STALE_MS) await rm(lock, { force: true });
    if (Date.now() > deadline)
      throw new Failure("timeout", `Another program holds ${lock}`, "Try again in two minutes");
  }
  try {
    return await work();
  } finally {
    await rm(lock, { force: true });
  }
}
