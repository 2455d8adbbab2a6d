// Bundles the program and its workers into dist/. Dependencies stay outside the bundle, but for those that
// `serve` needs before its first answer: loading their many small files would be most of its start-up time.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const root = join(import.meta.dirname, "..");
const workers = readdirSync(join(root, "src"), { recursive: true }).filter((file) => file.endsWith(".worker.ts"));
const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const AT_START = /^(zod|smol-toml|@modelcontextprotocol\/.*)$/;
const outdir = process.argv[2] ?? join(root, "dist");

rmSync(outdir, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: [
    { in: "src/main.ts", out: "postwright" },
    ...workers.map((file) => ({ in: join("src", file), out: basename(file, ".ts") })),
  ],
  outdir,
  bundle: true,
  splitting: true,
  external: Object.keys(dependencies).filter((name) => !AT_START.test(name)),
  format: "esm",
  platform: "node",
  target: "node20",
  logLevel: "warning",
});
