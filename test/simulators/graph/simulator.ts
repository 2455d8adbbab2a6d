import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep, setImmediate as tick } from "node:timers/promises";
import { LOOPBACK, listen } from "../../support/loopback.ts";
import { runBatch } from "./batch.ts";
import { type Call, GraphError, type Reply } from "./call.ts";
import { createFaults, Silence } from "./faults.ts";
import { folderRoutes } from "./folders.ts";
import { listingRoutes } from "./listing.ts";
import { Mailbox } from "./mailbox.ts";
import { messageRoutes } from "./messages.ts";
import { createSending, REQUEST_BYTES } from "./sending.ts";
import { createSignIn } from "./sign-in.ts";
import { createSwitches, type Switches } from "./switches.ts";

export const USER = "me@example.org";
export const SHARED = "team@example.org";

export type Simulator = Awaited<ReturnType<typeof startSimulator>>;
type Headers = Record<string, string>;

const caught = (work: Promise<Reply>) =>
  work.catch((error) => {
    if (error instanceof GraphError) return error.reply;
    throw error;
  });

function assertScope(scopes: string[], line: string, shared: boolean) {
  const accepted = line.startsWith("GET") ? ["Read", "ReadWrite"] : [line.endsWith("/send") ? "Send" : "ReadWrite"];
  const names = accepted.flatMap((name) => [`/Mail.${name}.Shared`, ...(shared ? [] : [`/Mail.${name}`])]);
  if (scopes.some((scope) => names.some((name) => scope.endsWith(name)))) return;
  throw new GraphError(403, "ErrorAccessDenied", "Access is denied. Check credentials and try again.");
}

/** Graph's mail API, its upload host and the sign-in service, each on a loopback port of its own. */
export async function startSimulator(set: Partial<Switches> = {}) {
  const switches = createSwitches(set);
  const signIn = createSignIn(switches.is);
  const sending = createSending(() => uploads.origin);
  const faults = createFaults();
  const mailboxes = new Map([USER, SHARED].map((address) => [address, new Mailbox(address)]));
  const routes = [...folderRoutes, ...listingRoutes, ...messageRoutes, ...sending.routes];
  let running = 0;

  async function route(
    method: string,
    url: URL,
    headers: Headers,
    scopes: string[],
    body: Pick<Call, "json" | "text">,
  ) {
    const [, root, user, path] = /^\/v1\.0(\/me|\/users\/([^/]+))(\/.*)$/.exec(url.pathname) ?? [];
    const mailbox = mailboxes.get(user ? decodeURIComponent(user) : USER);
    if (!mailbox) throw new GraphError(404, "ErrorInvalidUser", "The requested user is invalid.");
    const [pattern, handle] = routes.find(([each]) => each.test(`${method} ${path}`)) ?? [];
    if (!pattern) throw new GraphError(400, "RequestBroker--ParseUri", "Resource not found for the segment.");
    assertScope(scopes, `${method} ${path}`, Boolean(user));
    const call: Call = {
      ...{ method, path, headers, mailbox, ...body, is: switches.is },
      query: url.searchParams,
      shared: Boolean(user),
      base: `${graph.origin}/v1.0${root}`,
      immutableIds: headers.prefer?.includes('IdType="ImmutableId"') ?? false,
      typed(type, value) {
        simulator.shapes?.push({ type, value: structuredClone(value) });
        return value;
      },
    };
    return handle(call, ...pattern.exec(`${method} ${path}`).slice(1).map(decodeURIComponent));
  }

  async function serve(method: string, url: URL, headers: Headers, body: Pick<Call, "json" | "text">): Promise<Reply> {
    const entry = {
      line: `${method} ${decodeURIComponent(url.pathname.slice(5) + url.search)}`,
      at: Date.now(),
      status: 0,
    };
    simulator.log.push(entry);
    const isBatch = url.pathname === "/v1.0/$batch";
    if (!isBatch) simulator.peak = Math.max(simulator.peak, ++running);
    async function work() {
      if (!isBatch && running > 4)
        throw new GraphError(429, "ApplicationThrottled", "MailboxConcurrency", { "Retry-After": "1" });
      const scopes = signIn.scopesOf(headers.authorization?.replace("Bearer ", ""));
      if (!scopes) throw new GraphError(401, "InvalidAuthenticationToken", "Lifetime validation failed.");
      await (simulator.latencyMs ? sleep(simulator.latencyMs) : tick());
      if (!isBatch) return route(method, url, headers, scopes, body);
      const run = (part) => {
        const own = Object.entries(part.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
        const all = { ...Object.fromEntries(own), authorization: headers.authorization };
        if (part.body && !all["content-type"]) throw new GraphError(400, "BadRequest", "A body needs a Content-Type.");
        return serve(part.method, new URL(`/v1.0${part.url}`, url), all, { json: part.body });
      };
      return runBatch(body.json.requests, run, () => switches.is("batchBytesAsBase64"));
    }
    const reply = await caught(faults.apply(entry.line, work)).finally(() => isBatch || running--);
    entry.status = reply.status;
    return reply;
  }

  async function host(handle: (method: string, url: URL, headers: Headers, bytes: Buffer) => Promise<Reply>) {
    const server = createServer(async (request, response) => {
      try {
        const work = handle(
          request.method,
          new URL(request.url, origin),
          request.headers as Headers,
          await buffer(request),
        );
        const { status, headers, body } = await caught(work);
        const bytes = Buffer.isBuffer(body) ? body : Buffer.from(JSON.stringify(body) ?? "");
        simulator.bytesServed += bytes.length;
        response.writeHead(status, { "content-type": body === bytes ? "text/plain" : "application/json", ...headers });
        response.end(bytes);
      } catch (error) {
        if (error instanceof Silence && !error.cut) return;
        response.destroy();
        if (!(error instanceof Silence) && request.complete) throw error;
      }
    });
    // A client's idle connection must not be closed under it just because the machine is busy.
    server.keepAliveTimeout = 120_000;
    const origin = `http://${LOOPBACK}:${await listen(server)}`;
    return { origin, server };
  }

  const graph = await host(async (method, url, headers, bytes) => {
    if (bytes.length > REQUEST_BYTES) throw new GraphError(413, "RequestEntityTooLarge");
    const text = bytes.toString();
    return serve(
      method,
      url,
      headers,
      headers["content-type"] === "application/json" ? { json: JSON.parse(text) } : { text },
    );
  });
  const uploads = await host((method, url, headers, bytes) =>
    faults.apply(`${method} ${url.pathname}`, () => sending.put(url, headers, bytes)),
  );
  const authority = await host((method, url, _headers, bytes) =>
    faults.apply(`${method} ${url.pathname}`, () => signIn.handle(url, new URLSearchParams(bytes.toString()))),
  );

  const simulator = {
    graphUrl: `${graph.origin}/v1.0`,
    authority: authority.origin,
    ...{ switches, signIn, sending, faults, mailboxes },
    /** Every request to Graph, those inside batches included. */
    log: [] as { line: string; at: number; status: number }[],
    /** The most requests that were being served at once. */
    peak: 0,
    bytesServed: 0,
    latencyMs: 0,
    /** Set it to a list to collect what goes in and out, by type. */
    shapes: undefined as { type: string; value: unknown }[] | undefined,
    async stop() {
      sending.stop();
      for (const { server } of [graph, uploads, authority]) server.close().closeAllConnections();
    },
  };
  return simulator;
}
