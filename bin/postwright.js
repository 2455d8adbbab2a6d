#!/usr/bin/env node
// npm builds a package from git in its `prepare` script. Where scripts are switched off, the first run does.
import { existsSync } from "node:fs";

const program = new URL("../dist/postwright.js", import.meta.url);
if (!existsSync(program)) await import("../scripts/build-once.mjs");
await import(program.href);
