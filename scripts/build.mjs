// Builds dist/: the program and its workers, the scripts of the page and the card, and the scripts for Apple Mail.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const root = join(import.meta.dirname, "..");
const workers = readdirSync(join(root, "src"), { recursive: true }).filter((file) => file.endsWith(".worker.ts"));
const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const AT_START = /^(zod|smol-toml|async-mutex|fastest-levenshtein|imapflow|@modelcontextprotocol\/.*)$/;
const outdir = process.argv[2] ?? join(root, "dist");

rmSync(outdir, { recursive: true, force: true });
const common = { absWorkingDir: root, bundle: true, logLevel: "warning" };

// imapflow loads a logger, a proxy client and a MIME stack at once, which would be half the time to a first listing.
// Signing in needs none of them, and reading a message's structure needs two, which then load on first use.
const slimImapflow = {
  name: "slim-imapflow",
  setup({ onResolve, onLoad }) {
    const filter = /^(pino|socks|encoding-japanese|libqp|libbase64|@zone-eu\/mailsplit.*|libmime|iconv-lite)$/;
    const namespace = "imapflow-needs";
    onResolve({ filter }, ({ path, importer }) =>
      /[\\/]imapflow[\\/]dist/.test(importer) ? { path, namespace } : null,
    );
    onLoad({ filter, namespace }, ({ path }) => ({
      contents: /^(libmime|iconv-lite)$/.test(path)
        ? `import { createRequire } from "node:module";
           let library;
           export default new Proxy({}, { get(_, name) {
             library ??= createRequire(import.meta.url)("${path}");
             return library[name].bind(library);
           } });`
        : "module.exports = {};",
    }));
  },
};

// Half of zod is its messages in other languages, which `import { z }` keeps in the bundle and every start would parse.
const englishZod = {
  name: "english-zod",
  setup({ onLoad }) {
    onLoad({ filter: /[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

// Dependencies stay outside the bundle, but for those that `serve` needs before its first page: loading their many
// small files would be most of its start-up time.
await build({
  ...common,
  entryPoints: [
    { in: "src/main.ts", out: "postwright" },
    ...workers.map((file) => ({ in: join("src", file), out: basename(file, ".ts") })),
  ],
  outdir,
  splitting: true,
  plugins: [slimImapflow, englishZod],
  external: Object.keys(dependencies).filter((name) => !AT_START.test(name)),
  format: "esm",
  platform: "node",
  target: "node20",
});

// The published package has no tsconfig to extend, and JXA must not be put in strict mode by one.
const standalone = { ...common, tsconfigRaw: {} };

await build({
  ...standalone,
  entryPoints: ["src/web/page/app.ts", "src/web/page/card.ts"],
  outdir: join(outdir, "web"),
  format: "esm",
  target: "es2022",
});

// osascript has no modules: it takes one text and calls its global function `run`.
await build({
  ...standalone,
  entryPoints: ["accounts", "organise", "compose", "send"].map((name) => `src/backends/apple/jxa/${name}.ts`),
  outdir: join(outdir, "apple"),
  format: "iife",
  globalName: "script",
  footer: { js: "function run() { script.run(); }" },
  target: "es2020",
});
