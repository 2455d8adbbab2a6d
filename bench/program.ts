import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { packageFile } from "../src/package.ts";
import type { BenchFixture, Home } from "./bench-fixture.ts";

export const PROGRAM = packageFile("dist/postwright.js");
const HOUR_MS = 3_600_000;

export const execute = (command: string, args: string[], env: object) =>
  promisify(execFile)(command, args, { env: { ...process.env, ...env }, maxBuffer: 2 ** 28 });

export const sync = (home: Home) => execute(process.execPath, [PROGRAM, "sync"], home);

export async function syncedHome(fixture: BenchFixture): Promise<Home> {
  if (!fixture.synced) {
    fixture.synced = fixture.newHome();
    await sync(fixture.synced);
  }
  return fixture.synced;
}

export type Server = Awaited<ReturnType<typeof serve>>;

/** The built server, with the official MCP client on its stdio. */
export async function serve(home: Home, flags: string[] = []) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [PROGRAM, "serve", ...flags],
    env: home,
  });
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(transport);
  await client.listTools();
  return {
    async call(name: string, args: object = {}, onprogress?: () => void) {
      const result = await client.callTool({ name, arguments: { ...args } }, { timeout: HOUR_MS, onprogress });
      if (result.isError) throw new Error(`${name} failed: ${JSON.stringify(result.content)}`);
      return result.structuredContent;
    },
    /** Resident memory of the whole process, its sync thread included. */
    megabytes(): number {
      const status = `/proc/${transport.pid}/status`;
      const kilobytes = existsSync(status)
        ? /VmRSS:\s*(\d+)/.exec(readFileSync(status, "utf8"))?.[1]
        : execFileSync("ps", ["-o", "rss=", "-p", `${transport.pid}`], { encoding: "utf8" });
      return (Number(kilobytes) * 1024) / 1e6;
    },
    close: () => client.close(),
  };
}
