import type { Backend } from "../../backend.ts";
import type { ImapSession } from "./session.ts";

/** Ending each IDLE after this long is what shows that the link is still alive. */
const LONGEST_IDLE_MS = 10_000;
/**
 * Courier, and Cyrus without idled, look for changes once a minute and when an IDLE begins or ends. An announcement
 * that comes later than this into an IDLE, and before its end, was therefore pushed.
 */
const PUSHED_MS = 250;
const CHANGES = new Set(["EXISTS", "EXPUNGE", "FETCH", "VANISHED"]);

interface Watch {
  stopped: boolean;
  session?: ImapSession;
}

/** IDLE on a connection of its own. There is one such connection, so a second watch gets null and must poll. */
export function createWatcher(dial: () => Promise<ImapSession>): {
  watch: NonNullable<Backend["watch"]>;
  close(): void;
} {
  let current: Watch | null = null;

  function stop(watch: Watch | null): void {
    if (!watch) return;
    watch.stopped = true;
    watch.session?.wire.close();
    if (current === watch) current = null;
  }

  async function watch(
    mailbox: string,
    onChange: () => void,
    onEnd: () => void,
    onPrompt?: (prompt: boolean) => void,
  ): Promise<(() => void) | null> {
    if (current) return null;
    const own: Watch = { stopped: false };
    current = own;
    let idling = false;
    try {
      const session = await dial();
      own.session = session;
      if (own.stopped || !session.capabilities.has("IDLE")) return null;
      await session.read(mailbox, []);
      const ms = Math.min(session.server.timeoutMs, LONGEST_IDLE_MS);
      let since = Number.POSITIVE_INFINITY;
      let prompt = session.quirks.promptIdle;
      session.wire.onData = ({ type }) => {
        if (!CHANGES.has(type) || own.stopped) return false;
        const age = Date.now() - since;
        // The timer that ends the IDLE may fire a little early.
        if (age > PUSHED_MS) prompt = age < ms - 50;
        onPrompt?.(prompt);
        onChange();
        return false;
      };
      await new Promise<void>((started, failed) => {
        const keepIdling = async () => {
          for (let agreed = true; agreed; ) {
            agreed = false;
            const onIdle = () => {
              agreed = idling = true;
              since = Date.now();
              onPrompt?.(prompt);
              started();
            };
            // Between two IDLEs nothing is announced, and on a silent network the next one never begins.
            await session.wire.idle(ms, onIdle, () => onPrompt?.(false));
          }
        };
        keepIdling()
          .then(started, failed)
          .finally(() => {
            const broke = idling && !own.stopped;
            stop(own);
            if (broke) onEnd();
          });
      });
      return idling ? () => stop(own) : null;
    } finally {
      if (!idling) stop(own);
    }
  }

  return { watch, close: () => stop(current) };
}
