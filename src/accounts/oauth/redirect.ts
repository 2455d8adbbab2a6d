import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Failure } from "../../failure.ts";

const WAIT_MINUTES = 15;

/**
 * Listens on loopback for the browser's return from the sign-in page. A request without the right `state` is
 * turned away and the wait goes on, so that no other page can end or hijack the sign-in.
 */
export async function awaitRedirect(state: string, onListening: (port: number) => void): Promise<URLSearchParams> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise((resolve, reject) => {
      timer = setTimeout(
        () => reject(new Failure("timeout", `Nobody signed in within ${WAIT_MINUTES} minutes`, "Start again")),
        WAIT_MINUTES * 60_000,
      );
      server.on("request", (request, response) => {
        const parameters = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
        const ours = parameters.get("state") === state;
        if (ours) response.on("close", () => resolve(parameters));
        response.writeHead(ours ? 200 : 400, {
          "content-type": "text/plain; charset=utf-8",
          "cache-control": "no-store",
          connection: "close",
        });
        response.end(ours ? "You can close this tab and return to the terminal." : "This is not the awaited sign-in.");
      });
      onListening((server.address() as AddressInfo).port);
    });
  } finally {
    clearTimeout(timer);
    server.close();
    server.closeAllConnections();
  }
}
