import { chmodSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { McpServer } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { serveOverHttp } from "./http.ts";
import { httpToken } from "./http-token.ts";

const token = "a-token-for-these-tests";
const authorization = `Bearer ${token}`;
const info = { name: "test", version: "1" };
const PATIENT = { timeout: 20_000 };

/** A server whose one tool reports progress and then waits to be cancelled. */
async function serve(options = {}) {
  const seen = { cancelled: 0, closed: 0 };
  const listener = await serveOverHttp(
    () => {
      const server = new McpServer(info);
      server.server.onclose = () => seen.closed++;
      server.registerTool("wait", {}, async ({ mcpReq }) => {
        const cancelled = new Promise((resolve) => mcpReq.signal.addEventListener("abort", resolve));
        const params = { progressToken: mcpReq._meta.progressToken, progress: 1, total: 2 };
        await mcpReq.notify({ method: "notifications/progress", params });
        await cancelled;
        seen.cancelled++;
        return { content: [] };
      });
      return server;
    },
    { port: 0, token, ...options },
  );
  onTestFinished(() => listener.close());
  return { url: listener.url, seen };
}

/** Through node:http, since fetch does not let a caller set Host. */
function post(url, headers, method = "initialize") {
  const params = method === "initialize" ? { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: info } : {};
  const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", headers: { ...usual, ...headers } }, (response) =>
      response.resume().on("end", () => resolve(response)),
    )
      .on("error", reject)
      .end(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
  });
}
const statusOf = async (...args) => (await post(...args)).statusCode;
const newSession = async (url) => ({
  authorization,
  "mcp-session-id": (await post(url, { authorization })).headers["mcp-session-id"],
});

test.each(["old", "new"])("the %s protocol carries progress and cancelling", async (generation) => {
  const { url, seen } = await serve();
  const old = generation === "old";
  const client = old ? new OldClient(info) : new Client(info, { versionNegotiation: { mode: "auto" } });
  const Transport = old ? OldTransport : StreamableHTTPClientTransport;
  const transport = new Transport(new URL(url), { requestInit: { headers: { authorization } } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  expect(transport.sessionId !== undefined).toBe(old);

  const abort = new AbortController();
  const options = { signal: abort.signal, onprogress: vi.fn(() => abort.abort()) };
  await expect(client.callTool({ name: "wait" }, ...(old ? [undefined, options] : [options]))).rejects.toThrow();
  expect(options.onprogress).toHaveBeenCalledWith(expect.objectContaining({ progress: 1, total: 2 }));
  await expect.poll(() => seen.cancelled, PATIENT).toBe(1);
});

test("it listens on loopback and answers only the right token, Host and Origin", async () => {
  const { url } = await serve({ allowedHosts: ["mail.example.org"] });
  const { origin, port, hostname } = new URL(url);
  expect(hostname).toBe("127.0.0.1");
  const cases = [
    [{ authorization }, 200],
    [{ authorization, origin }, 200],
    [{ authorization, host: `localhost:${port}` }, 200],
    [{ authorization, host: "Mail.example.org", origin: "https://mail.example.org" }, 200],
    [{}, 401],
    [{ authorization: `${authorization}x` }, 401],
    [{ authorization: token }, 401],
    [{ authorization, host: `other.example.com:${port}` }, 403],
    [{ authorization, host: "localhost.example.com" }, 403],
    [{ authorization, origin: "https://other.example.com" }, 403],
    [{ authorization, origin: "http://127.0.0.1" }, 403],
    [{ authorization, origin: "null" }, 403],
  ];
  for (const [headers, status] of cases) expect([headers, await statusOf(url, headers)]).toEqual([headers, status]);
  expect(await statusOf(`${url}?token=${token}`, {})).toBe(401);
  expect(await statusOf(`${origin}/api/state`, { authorization })).toBe(404);
});

test("a port that is in use is named", async () => {
  const port = Number(new URL((await serve()).url).port);
  await expect(serve({ port })).rejects.toThrow(`port ${port}: it is in use`);
});

test("a session expires once nothing of it is open", async () => {
  const { url, seen } = await serve({ sessions: { idleMs: 1_000, count: 9 } });
  const listening = await newSession(url);
  const abort = new AbortController();
  const stream = await fetch(url, { headers: { ...listening, accept: "text/event-stream" }, signal: abort.signal });
  const idle = await newSession(url);
  await expect.poll(() => seen.closed, PATIENT).toBe(1);
  const statuses = [stream.status, await statusOf(url, idle, "ping"), await statusOf(url, listening, "ping")];
  expect(statuses).toEqual([200, 404, 200]);
  abort.abort();
  await expect.poll(() => seen.closed, PATIENT).toBe(2);
});

test("past the limit, the session that was used longest ago makes room", async () => {
  const { url } = await serve({ sessions: { idleMs: 600_000, count: 2 } });
  const [first, second] = [await newSession(url), await newSession(url)];
  await post(url, first, "ping");
  await newSession(url);
  expect([await statusOf(url, first, "ping"), await statusOf(url, second, "ping")]).toEqual([200, 404]);
});

test("the token is made once, in a private file, unless the environment gives a fit one", async () => {
  const folder = mkdtempSync(join(tmpdir(), "postwright-token-"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  vi.stubEnv("POSTWRIGHT_HTTP_TOKEN", "");
  const [first, second] = await Promise.all([httpToken(folder), httpToken(folder)]);
  expect(second).toEqual(first);
  expect(statSync(first.source).mode & 0o777).toBe(0o600);
  chmodSync(first.source, 0o644);
  await expect(httpToken(folder)).rejects.toThrow("Other users can read");

  vi.stubEnv("POSTWRIGHT_HTTP_TOKEN", token);
  expect(await httpToken(folder)).toEqual({ token, source: "POSTWRIGHT_HTTP_TOKEN" });
  vi.stubEnv("POSTWRIGHT_HTTP_TOKEN", "short");
  await expect(httpToken(folder)).rejects.toThrow("at least 16");
});
