// Starts the server that the arguments name eleven times, and prints the times to its tools and to its first page.
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const runs = [];
while (runs.length < 11) {
  // Until the last process's watch no longer counts, so that this one must sign in and check the inbox.
  await sleep(2_000);
  const start = performance.now();
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: process.argv.slice(2), env: process.env }),
  );
  await client.listTools();
  const toTools = performance.now() - start;
  const { structuredContent: page } = await client.callTool({ name: "list_emails_metadata", arguments: {} });
  runs.push({ toTools, toPage: performance.now() - start, whole: page?.emails.length === 10 && page.complete });
  await client.close();
}
console.log(JSON.stringify(runs));
