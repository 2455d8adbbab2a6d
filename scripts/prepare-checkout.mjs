// What a fresh clone needs before anything runs. Imports nothing that is not part of Node.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

export const root = join(import.meta.dirname, "..");

/** Runs a command in the checkout and ends this process if it fails. */
export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit", ...options });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

export function installAndBuild() {
  if (!existsSync(join(root, "node_modules", "esbuild"))) {
    run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], { shell: process.platform === "win32" });
  }
  run(process.execPath, ["scripts/build.mjs"]);
}
