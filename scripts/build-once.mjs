// Builds beside dist/ and renames, so that two processes that start together never see half a program.
import { spawnSync } from "node:child_process";
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root } from "./prepare-checkout.mjs";

const draft = join(root, `dist-${process.pid}`);
const { status, stderr } = spawnSync(process.execPath, [join(root, "scripts", "build.mjs"), draft]);
try {
  if (status === 0) renameSync(draft, join(root, "dist"));
} catch {
  // The other process was first.
}
rmSync(draft, { recursive: true, force: true });

if (!existsSync(join(root, "dist", "postwright.js"))) {
  console.error(`${stderr}\nPostwright is not built yet. Run \`npm run build\` in ${root} as the user who owns it.`);
  process.exit(1);
}
