import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensure } from "./measure.ts";
import { execute } from "./program.ts";
import type { Stage } from "./stage.ts";

export type Notmuch = Awaited<ReturnType<typeof indexWithNotmuch>>;

/** Indexes the files that Dovecot serves, straight from the disk, with notmuch's defaults. */
export async function indexWithNotmuch(stage: Stage) {
  const database = join(stage.scratch, "notmuch");
  const config = join(stage.scratch, "notmuch-config");
  mkdirSync(database);
  writeFileSync(
    config,
    `[database]\npath=${database}\nmail_root=${stage.maildir}\n[new]\nignore=/dovecot.*/;subscriptions;maildirfolder;maildirsize\n`,
  );
  const run = async (...args: string[]) => (await execute("notmuch", args, { NOTMUCH_CONFIG: config })).stdout;
  // It has one thread, so its processor time is the least that it could take, however busy the machine or slow the disk.
  const { stdout } = await execute("sh", ["-c", "notmuch new --quiet && times"], { NOTMUCH_CONFIG: config });
  const times = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)];
  const indexingMs = times.reduce((sum, [, minutes, seconds]) => sum + minutes * 60_000 + seconds * 1000, 0);
  ensure(Number(await run("count", "--output=files", "*")) >= stage.size * 0.99, "notmuch has skipped mail");
  return { indexingMs, run };
}
