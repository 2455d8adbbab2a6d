/** An assistant's calls come in bursts, with far longer rests between. */
const REST_MS = 15_000;

async function shrink(): Promise<void> {
  const { Session } = await import("node:inspector/promises");
  // A session within this thread, which opens no port.
  const session = new Session();
  session.connect();
  await session.post("HeapProfiler.collectGarbage").finally(() => session.disconnect());
}

/**
 * V8 keeps the heap that a burst of calls has grown until it next runs short, which at rest is never.
 * This gives it back once the returned function has not been called for a while.
 */
export function shrinkAtRest(): () => void {
  const timer = setTimeout(() => shrink().catch(() => {}), REST_MS).unref();
  return () => void timer.refresh();
}
