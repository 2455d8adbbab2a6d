import { installAndBuild, run } from "./prepare-checkout.mjs";
import { requirePrograms } from "./require-program.mjs";

requirePrograms("dovecot", "openssl", "chromium");
installAndBuild();
run(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...process.argv.slice(2)]);
