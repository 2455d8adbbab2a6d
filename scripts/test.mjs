import { installAndBuild, run } from "./prepare-checkout.mjs";

installAndBuild();
run(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...process.argv.slice(2)]);
