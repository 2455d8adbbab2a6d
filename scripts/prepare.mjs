// npm's `prepare`: builds before packing, after `npm ci`, and in the clone that an install from git makes.
import { cpSync, existsSync, mkdirSync, realpathSync, rmSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { root, run } from "./prepare-checkout.mjs";

const { npm_config_global, npm_config_global_prefix = "", npm_execpath, _PACOTE_NO_PREPARE_ } = process.env;
const npm = (...args) => run(process.execPath, [npm_execpath, ...args, "--ignore-scripts", "--no-audit", "--no-fund"]);
const packageUnder = (prefix) => join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", "postwright");

// Under `npm install -g GIT_URL`, npm prepares its temporary clone globally too. That swaps the folder it is still
// unpacking dependencies into for a link to the clone, which it then deletes. So the folder is put back and refilled.
const installed = packageUnder(npm_config_global_prefix);
const fromGit = npm_config_global === "true" && _PACOTE_NO_PREPARE_;
const linkedToClone = fromGit && existsSync(installed) && realpathSync(installed) === realpathSync(root);
if (linkedToClone) {
  unlinkSync(installed);
  mkdirSync(installed, { recursive: true });
  rmSync(join(root, "node_modules"), { recursive: true, force: true, maxRetries: 10 });
}

if (!existsSync(join(root, "node_modules", "esbuild"))) npm("ci", "--omit=dev", "--global=false", "--prefix", root);
run(process.execPath, ["scripts/build.mjs"]);

if (linkedToClone) {
  const stage = join(root, ".cache", "global");
  npm("install", "--global", "--install-links", "--prefix", stage, root);
  cpSync(packageUnder(stage), installed, { recursive: true, filter: (path) => basename(path) !== ".bin" });
}
