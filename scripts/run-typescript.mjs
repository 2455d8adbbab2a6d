// Runs a TypeScript entry file on Node 20: node scripts/run-typescript.mjs [--needs=dovecot,notmuch] FILE [ARGUMENTS]
import { join } from "node:path";
import { installAndBuild, root, run } from "./prepare-checkout.mjs";
import { requirePrograms } from "./require-program.mjs";

const args = process.argv.slice(2);
if (args[0]?.startsWith("--needs=")) requirePrograms(...args.shift().slice("--needs=".length).split(","));
const [entry, ...rest] = args;

installAndBuild();
const { build } = await import("esbuild");
// One folder deep, as in dist/, so that packageFile() finds the package.
const outfile = join(root, ".cache", `${entry.replace(/\W+/g, "-")}.mjs`);
await build({
  absWorkingDir: root,
  entryPoints: [entry],
  outfile,
  bundle: true,
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20",
  sourcemap: "inline",
  logLevel: "warning",
});
run(process.execPath, ["--enable-source-maps", outfile, ...rest]);
