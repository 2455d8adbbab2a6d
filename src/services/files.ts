import { constants, type Stats } from "node:fs";
import { mkdir, open, readdir, realpath, rm, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Config } from "../config/config.ts";
import { codeOf, Failure, messageOf } from "../failure.ts";
import type { Attachment } from "../mail/message.ts";
import type { Call } from "../messages/call.ts";
import { reserveMemory } from "../messages/memory.ts";
import { assertFilesFit } from "./outgoing.ts";

function pathOfUrl(url: string): string {
  try {
    // Models write a path after file:// as it stands: with `~`, and with `#`, `?` or a lone `%` in the name.
    if (/^file:\/\/~\//i.test(url)) return `~${pathOfUrl(url.replace("~", ""))}`;
    return fileURLToPath(url.replace(/[#?]|%(?![\da-f]{2})/gi, encodeURIComponent));
  } catch (error) {
    const reason = `${url.slice(0, 200)} is not the URL of a local file (${messageOf(error)})`;
    throw new Failure("invalid_argument", reason, "Pass a plain path");
  }
}

function absolute(typed: string, base: string): string {
  const bare = /^\s*(["'])(.*)\1\s*$/.exec(typed)?.[2] ?? typed;
  const path = /^file:\//i.test(bare) ? pathOfUrl(bare) : bare;
  if (path.includes("\0")) throw new Failure("invalid_argument", "A path holds a NUL character", "Pass a plain path");
  return resolve(
    base,
    path.replace(/^~(?=$|[\\/])/, () => homedir()),
  );
}

/** Follows links in as much of the path as exists. */
async function real(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await real(dirname(path)), basename(path)),
  );
}

function isWithin(path: string, folder: string): boolean {
  const rest = relative(folder, path);
  return rest !== ".." && !rest.startsWith(`..${sep}`) && !isAbsolute(rest);
}

const statOf = (path: string) => stat(path).catch(() => undefined);
const sameFile = (a: Stats | undefined, b: Stats | undefined) => a && b && a.ino === b.ino && a.dev === b.dev;

/** The real path, if the config allows it. Postwright's own files are out of bounds even inside an allowed folder. */
async function permitted(config: Config, path: string): Promise<string> {
  if (config.broken) throw config.broken;
  const target = await real(path);
  const folders = [...config.attachmentDirs, config.downloadDir];
  const inAny = async (places: string[]) =>
    (await Promise.all(places.map(real))).some((place) => isWithin(target, place));
  if (!(await inAny(folders))) {
    throw new Failure(
      "attachment_not_allowed",
      `${path} is outside the folders that files may come from or go to (${folders.join(", ")})`,
      "Use one of those; the owner can add more to `attachment_dirs` in the config",
    );
  }
  // The demo saves files inside its data folder, so that they go with it.
  const isDownload = isWithin(target, join(await real(config.dataDir), "downloads"));
  const own = !isDownload && (await inAny([config.dataDir, config.path]));
  if (own || sameFile(await statOf(target), await statOf(config.path))) {
    throw new Failure(
      "attachment_not_allowed",
      `${path} is part of Postwright's own config or data`,
      "Use another file",
    );
  }
  return target;
}

/** macOS puts a narrow space in a screenshot's name, and accents have two encodings. A model writes neither back. */
async function lookAlike(path: string): Promise<string | undefined> {
  const asRead = (name: string) => name.normalize("NFC").replace(/\s/g, " ");
  const names = await readdir(dirname(path)).catch(() => []);
  const [only, ...others] = names.filter((name) => asRead(name) === asRead(basename(path)));
  return only && others.length === 0 ? join(dirname(path), only) : undefined;
}

async function findFile(config: Config, typed: string) {
  const candidates = [...config.attachmentDirs, config.downloadDir].map((folder) => absolute(typed, folder));
  const existing = await Promise.all(candidates.map(statOf));
  const asked =
    candidates.find((_, i) => existing[i]) ??
    (await Promise.all(candidates.map((each) => permitted(config, each).then(lookAlike, () => undefined)))).find(
      Boolean,
    ) ??
    absolute(typed, config.downloadDir);
  const path = await permitted(config, asked);
  const stats = await statOf(path);
  if (stats?.isFile()) return { name: basename(asked), path, size: stats.size };
  throw new Failure("not_found", stats ? `${asked} is not a file` : `There is no file ${asked}`, "Check the path");
}

/** Checks every path and the total size before it reads any. */
export async function loadAttachments(config: Config, call: Call, paths: string[] = []): Promise<Attachment[]> {
  if (paths.length === 0) return [];
  assertFilesFit(paths.length, 0);
  const files = await Promise.all(paths.map((path) => findFile(config, path)));
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  assertFilesFit(files.length, bytes);
  await reserveMemory(call, bytes);
  const { detectMimeType } = await import("nodemailer/lib/mime-funcs");
  return Promise.all(
    files.map(async ({ name, path }) => {
      const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW).catch((error) => {
        throw new Failure("permission_denied", `Cannot read ${path} (${codeOf(error)})`, "Check its permissions");
      });
      const content = await file.readFile().finally(() => file.close());
      return { name, mimeType: detectMimeType(name), size: content.length, inline: false, content };
    }),
  );
}

/** A stranger's file name as one harmless path segment, on any system. */
function safeFileName(name: string): string {
  const plain = (name.split(/[\\/]/).at(-1) ?? "")
    .replace(/[\p{Cc}\p{Cf}<>:"|?*]/gu, "_")
    .replace(/^[.\s]+/, "")
    .slice(-500)
    .replace(/[.\s]+$/, "")
    .replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, "_$1");
  const extension = extname(plain).length <= 12 ? extname(plain) : "";
  const stem = [...plain.slice(0, plain.length - extension.length)];
  while (Buffer.byteLength(stem.join("")) > 180) stem.pop();
  return (stem.join("") || "attachment") + extension;
}

/** Saves under a free name, `x (2).pdf` if need be, and returns the path. */
export async function saveAttachment(
  config: Config,
  file: { name: string; content: Buffer | AsyncIterable<Buffer> },
  savePath: string | undefined,
): Promise<string> {
  const asked = absolute(savePath ?? "", config.downloadDir);
  const isFolder =
    !savePath || asked === config.downloadDir || /[\\/]$/.test(savePath) || (await statOf(asked))?.isDirectory();
  const folder = await permitted(config, isFolder ? asked : dirname(asked));
  const name = isFolder ? safeFileName(file.name) : basename(asked);
  const extension = extname(name);
  for (let copy = 1; ; copy++) {
    const path = join(folder, copy === 1 ? name : `${basename(name, extension)} (${copy})${extension}`);
    if (copy === 1 && !isFolder) await permitted(config, path);
    if (path === (await real(config.path))) continue;
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      const handle = await open(path, "wx", 0o600).catch((error) =>
        codeOf(error) === "EEXIST" ? null : Promise.reject(error),
      );
      if (!handle) continue;
      await writeFile(handle, file.content)
        .finally(() => handle.close())
        .catch(async (error) => {
          await rm(path, { force: true });
          throw error;
        });
      return path;
    } catch (error) {
      throw new Failure(
        "storage_error",
        `Cannot write ${path} (${codeOf(error) ?? messageOf(error)})`,
        "Check the folder's permissions and free space",
      );
    }
  }
}
