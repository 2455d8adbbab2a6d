#!/usr/bin/env node
import { loadConfig } from "./accounts/load.ts";
import { serveOverStdio } from "./mcp/stdio.ts";

await serveOverStdio(() => loadConfig({ demo: process.argv.includes("--demo") }), {
  compat: process.argv.includes("--compat"),
});
process.exit(0);
