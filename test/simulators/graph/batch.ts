import { GraphError, type Reply } from "./call.ts";

interface Part {
  id: string;
  method: string;
  url: string;
  headers?: Record<string, string>;
  body?: unknown;
  dependsOn?: string[];
}

/** Runs a batch as Graph does: four requests at a time, or one after another where they form a chain. */
export async function runBatch(
  parts: Part[],
  run: (part: Part) => Promise<Reply>,
  asBase64: () => boolean,
): Promise<Reply> {
  const chained = parts.some((part) => part.dependsOn);
  const inOrder = parts.every((part, index) => part.dependsOn?.join() === parts[index - 1]?.id);
  if (parts.length > 20 || new Set(parts.map(({ id }) => id)).size < parts.length || (chained && !inOrder)) {
    throw new GraphError(
      400,
      "BadRequest",
      "A batch has at most 20 requests, and is fully parallel or fully sequential.",
    );
  }
  const queue = [...parts];
  const responses = [];
  let broken = false;
  async function work() {
    for (let part = queue.shift(); part; part = queue.shift()) {
      const { status, headers, body } = broken ? new GraphError(424, "FailedDependency").reply : await run(part);
      broken = chained && status >= 400;
      const text = Buffer.isBuffer(body) && body.toString(asBase64() ? "base64" : "utf8");
      responses.push({ id: part.id, status, headers, body: text || body });
    }
  }
  await Promise.all(Array.from({ length: chained ? 1 : 4 }, work));
  // The order of the answers means nothing.
  return { status: 200, body: { responses: responses.reverse() } };
}
