// npm's `prepare`: builds before packing, after `npm ci`, and in the clone that an install from git makes.
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./prepare-checkout.mjs";

const { npm_config_global, npm_config_global_prefix = "", npm_execpath, _PACOTE_NO_PREPARE_ } = process.env;
const npm = (...args) => run(process.execPath, [npm_execpath, ...args, "--ignore-scripts", "--no-audit", "--no-fund"]);

if (!existsSync(join(root, "node_modules", "esbuild"))) npm("ci", "--omit=dev", "--global=false", "--prefix", root);
run(process.execPath, ["scripts/build.mjs"]);

// Under `npm install -g GIT_URL`, npm prepares its temporary clone globally too. That leaves a link to a folder which
// is about to be deleted, so a real copy takes its place.
const installed = join(
  npm_config_global_prefix,
  process.platform === "win32" ? "" : "lib",
  "node_modules",
  "postwright",
);
const fromGit = npm_config_global === "true" && _PACOTE_NO_PREPARE_;
if (fromGit && existsSync(installed) && realpathSync(installed) === realpathSync(root)) {
  npm("install", "--global", "--install-links", root);
}
