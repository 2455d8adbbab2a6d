import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../src/package.ts";

/** Top to bottom. A folder may import those on later lines, and none on its own. */
const LAYERS = [
  ["main.ts"],
  ["cli"],
  ["web"],
  ["mcp"],
  ["compat"],
  ["actions"],
  ["services"],
  ["sync"],
  ["accounts"],
  ["store", "backends", "documents"],
  ["mail"],
];

const folderOf = (path) => path.split("/")[0];
/** Files at the top of src/ are below every folder. */
const depthOf = (path) => {
  const depth = LAYERS.findIndex((layer) => layer.includes(folderOf(path)));
  if (depth < 0 && path.includes("/")) throw new Error(`${path} is in no layer`);
  return depth < 0 ? LAYERS.length : depth;
};

const imports = readdirSync(packageFile("src"), { recursive: true })
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) => path.endsWith(".ts") && !path.endsWith(".test.ts"))
  .flatMap((from) =>
    [...readFileSync(packageFile(`src/${from}`), "utf8").matchAll(/(?:from |import\(?)\s*"([^"\s]+)"/g)].map(
      ([, to]) => ({
        from,
        to: to.startsWith(".") ? posix.join(posix.dirname(from), to) : `package:${to}`,
      }),
    ),
  );
const own = imports.filter(({ to }) => !to.startsWith("package:") && to !== "../package.json");

function pointsDown({ from, to }) {
  return (
    folderOf(from) === folderOf(to) ||
    depthOf(to) > depthOf(from) ||
    (depthOf(to) === LAYERS.length && depthOf(from) === LAYERS.length)
  );
}

test("imports point down", () => {
  expect(own.length).toBeGreaterThan(500);
  expect(own.filter((each) => !pointsDown(each))).toEqual([]);
  expect(pointsDown({ from: "mail/parse.ts", to: "store/sqlite.ts" })).toBe(false);
  expect(pointsDown({ from: "backends/imap/backend.ts", to: "store/sqlite.ts" })).toBe(false);
});

test("actions and services know no provider, and no provider knows another", () => {
  const provider = (path) => /^backends\/(\w+)\//.exec(path)?.[1];
  expect(own.filter(({ from, to }) => /^(actions|services|sync)\//.test(from) && provider(to))).toEqual([]);
  expect(
    own.filter(
      ({ from, to }) => provider(from) && provider(to) && provider(from) !== provider(to) && provider(from) !== "demo",
    ),
  ).toEqual([]);
});

test("mail/ touches no file, socket or process", () => {
  expect(
    imports.filter(
      ({ from, to }) => from.startsWith("mail/") && /^package:node:(fs|net|tls|http|child_process)/.test(to),
    ),
  ).toEqual([]);
});
