import { Failure, isFailure, toFailure } from "../../../failure.ts";
import type { Server } from "../../server.ts";
import { closing, Dropped, TurnedAway, Unresponsive, uncertain } from "./failures.ts";
import type { ImapSession } from "./session.ts";
import type { Turns } from "./turns.ts";

const CONNECTIONS = 2;
/** When an unused connection closes. The usual time outlasts the pause between a sync's rounds. */
const IDLE_MS = { usual: 60_000, crowded: 2_000 };
/** How long to make do with one connection after the server refused a second. */
const CROWDED_MS = 60_000;

interface Waiter {
  mailbox: string | null;
  since: number;
  resolve(session: ImapSession): void;
  reject(failure: Failure): void;
}

/** A few reused connections, each lent to one task at a time. A task waits its turn for as long as others get on. */
export class Pool {
  #idle: { session: ImapSession; since: number }[] = [];
  /** With how many changes each had sent when it was lent. */
  readonly #busy = new Map<ImapSession, number>();
  readonly #used = new WeakSet<ImapSession>();
  #waiters: Waiter[] = [];
  #dialing = false;
  #crowdedUntil = 0;
  #closed = false;

  constructor(
    private readonly server: Server,
    private readonly turns: Turns,
  ) {
    turns.onTick = (slept) => {
      this.#closeIdle(slept || turns.isWanted);
      if (!slept) return;
      for (const [session, changesSent] of this.#busy)
        if (session.changesSent === changesSent) session.expectPromptAnswer();
    };
  }

  /**
   * A connection that has been used may have died unnoticed, so it must answer promptly. If it does not, or after a
   * drop, the task runs again on a fresh one, unless it had sent a change.
   */
  async run<T>(mailbox: string | null, task: (session: ImapSession) => Promise<T>): Promise<T> {
    for (let drops = 0, first = true; ; first = false) {
      const session = await this.#acquire(mailbox);
      const { changesSent } = session;
      if (first && this.#used.has(session)) session.expectPromptAnswer();
      this.#used.add(session);
      try {
        return await task(session);
      } catch (error) {
        if (error !== session.wire.failure) throw toFailure(error);
        // What ended one connection has probably ended the other.
        this.#closeIdle(true);
        if (isFailure(error, "timeout")) this.#fail(error, Date.now() - this.server.timeoutMs);
        if (session.changesSent > changesSent) throw uncertain(toFailure(error));
        const blameless = error instanceof Unresponsive || this.turns.hasYielded(session);
        if (!(error instanceof Dropped) || (!blameless && drops++ > 0)) throw error;
      } finally {
        session.wire.clearDeadline();
        this.#busy.delete(session);
        this.#offer(session);
      }
    }
  }

  /** After a mailbox was renamed or deleted, no connection may go on using it under its old name. */
  forgetViews(): void {
    for (const session of this.#sessions()) session.view = null;
  }

  close(): void {
    this.#closed = true;
    for (const session of this.#sessions()) session.wire.close();
    this.#serve();
  }

  #sessions(): ImapSession[] {
    return [...this.#busy.keys(), ...this.#idle.map(({ session }) => session)];
  }

  #acquire(mailbox: string | null): Promise<ImapSession> {
    return new Promise((resolve, reject) => {
      this.#waiters.push({ mailbox, since: Date.now(), resolve, reject });
      this.#serve();
    });
  }

  #offer(session: ImapSession): void {
    if (this.#closed) session.wire.close();
    // The one used last is lent first, so that a spare one runs out.
    this.#idle.unshift({ session, since: Date.now() });
    this.#serve();
  }

  #closeIdle(all = false): void {
    for (const [i, { session, since }] of this.#idle.entries()) {
      const idleMs = Date.now() - since;
      // The sync keeps its one connection, since it gives way when asked.
      const spare = i > 0 || !this.server.sharing?.background;
      if (all || idleMs > IDLE_MS.usual || (spare && idleMs > IDLE_MS.crowded && this.turns.isCrowded))
        session.wire.close();
    }
    this.#idle = this.#idle.filter(({ session }) => !session.wire.failure);
  }

  #serve(): void {
    if (this.#closed) {
      this.#fail(closing(this.server));
      return;
    }
    this.#closeIdle();
    while (this.#idle.length && this.#waiters.length) {
      const waiter = this.#waiters.shift() as Waiter;
      const holder = this.#idle.findIndex(({ session }) => session.view?.mailbox === waiter.mailbox);
      for (const { session } of this.#idle.splice(Math.max(holder, 0), 1)) {
        this.#busy.set(session, session.changesSent);
        waiter.resolve(session);
      }
    }
    if (!this.#waiters.length || this.#dialing) return;
    const most = Date.now() < this.#crowdedUntil || this.turns.isCrowded ? 1 : CONNECTIONS;
    if (this.#busy.size < most) void this.#grow();
  }

  async #grow(): Promise<void> {
    const alone = this.#busy.size === 0;
    this.#dialing = true;
    const result = await (alone ? this.turns.first() : this.turns.another()).catch(toFailure);
    this.#dialing = false;
    if (!(result instanceof Failure)) return this.#offer(result);
    if (this.#sessions().some((session) => !session.wire.failure)) this.#crowdedUntil = Date.now() + CROWDED_MS;
    // A second connection may have been refused just as the first gave way.
    else if (!alone && result instanceof TurnedAway) this.#serve();
    else this.#fail(result);
  }

  /** Fails those who have been waiting since this time or longer. */
  #fail(failure: Failure, since = Number.POSITIVE_INFINITY): void {
    for (const waiter of this.#waiters) if (waiter.since <= since) waiter.reject(failure);
    this.#waiters = this.#waiters.filter((waiter) => waiter.since > since);
  }
}
