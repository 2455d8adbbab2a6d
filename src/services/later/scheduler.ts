import { setTimeout as sleep } from "node:timers/promises";
import { sameEntry } from "../../config/key.ts";
import { Failure, toFailure } from "../../failure.ts";
import { log } from "../../log.ts";
import { type Account, accountWithKey, type Profile } from "../../messages/account.ts";
import { tryLock } from "../../store/lock.ts";
import { isPresent, Presence } from "../../store/presence.ts";
import type { Job, JobKind } from "../../store/state/jobs.ts";
import type { SendRecord } from "../../store/state/sends.ts";
import { lockOf } from "../jobs.ts";
import { fileLater } from "../outbox/filing.ts";
import { fileAsDraft } from "../outbox/keep-as-draft.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { applyRules, lookForArrivals } from "./apply-rules.ts";
import { wake } from "./wake.ts";

type Queue = Pick<Job, "kind" | "account">;

/** It reads the clock each time and sets no long timer, so a sleep or a clock that is set cannot mislead it. */
const TICK_MS = 1_000;
const ARRIVALS_AT_ONCE = 200;
/** Between looks at an inbox that has rules. The sync usually sees new mail sooner, and a look costs an idle process most of its time. */
const LOOK_MS = { synced: 30_000, alone: 10_000 };
/** The longest `undo_send_seconds`, and a little. */
const IMMINENT_MS = 125_000;
/** Work other than a send can be broken off, so closing waits only this long for it. */
const GRACE_MS = 1_500;
/** A command has its answer already, and must not hang on a provider that is out of reach. */
const CATCH_UP_MS = 5_000;

/** Does the jobs that are due. Every process has one, and a lock for each queue lets exactly one of them at it. */
export class Scheduler {
  readonly #running = new Map<string, Promise<void>>();
  /** By account: when to look at its inbox next, and the time of the last look that worked. */
  readonly #looks = new Map<string, { next: number; last?: number }>();
  #presence: Presence | undefined;
  #timer: NodeJS.Timeout | undefined;
  #left = false;
  #closed = false;
  #lastProblem = "";

  constructor(
    private readonly profile: Profile,
    private readonly outbox: Pick<Outbox, "sendDue">,
  ) {}

  /**
   * For a process that keeps running, at first and after each edit to the config. It begins with the next tick, so that
   * the call at hand goes first.
   */
  start(): void {
    if (this.#left) return;
    const { dataDir, accounts } = this.profile.config;
    this.#presence ??= new Presence(dataDir, "scheduler");
    this.#presence.announce(accounts);
    this.#timer ??= setInterval(() => this.runDue(), TICK_MS).unref();
  }

  /** Never throws. One slow account or kind of work holds up no other. */
  async runDue(): Promise<void> {
    const started: Promise<void>[] = [];
    try {
      const { sends, jobs, rules } = this.profile.state;
      sends.settle();
      for (const queue of jobs.queues()) started.push(this.#alone(lockOf(queue), () => this.#work(queue)));
      for (const key of new Set(rules.all().map(({ account }) => account))) {
        if (performance.now() >= (this.#looks.get(key)?.next ?? 0))
          started.push(this.#alone(key, () => this.#look(key)));
      }
    } catch (error) {
      this.#report(error);
    }
    await Promise.all(started);
  }

  /** For a command that is about to end: what is due, unless a process that keeps running will see to it. */
  async catchUp(): Promise<void> {
    if (this.profile.config.accounts.every(({ key }) => this.#isServed(key))) return;
    const work = async () => {
      await this.runDue();
      // The look at the inbox has queued what is new.
      if (this.profile.state.rules.all().length > 0) await this.runDue();
    };
    await Promise.race([work(), sleep(CATCH_UP_MS, undefined, { ref: false })]);
  }

  /** Ends this process's part, and gives the mail that waits out `undo_send_seconds` and that no other process would send. */
  leave(): SendRecord[] {
    this.#stop();
    return this.profile.state.sends.imminent().filter(({ account }) => {
      const entry = this.profile.config.accounts.find(({ key }) => sameEntry(key, account));
      return entry && !this.#isServed(entry.key);
    });
  }

  /** Stays until each of these has been tried once, or cancelled. */
  async seeOff(mail: SendRecord[] = this.profile.state.sends.imminent()): Promise<void> {
    const { sends, jobs } = this.profile.state;
    const waits = ({ id }: SendRecord) =>
      sends.get(id)?.status === "scheduled" && !jobs.get({ kind: "send", id })?.attempts;
    const end = performance.now() + IMMINENT_MS;
    while (mail.some(waits) && performance.now() < end) {
      this.runDue();
      await sleep(TICK_MS / 4);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#stop();
    const grace = sleep(GRACE_MS, undefined, { ref: false });
    await Promise.all(
      [...this.#running].map(([name, work]) => (name.startsWith("jobs send") ? work : Promise.race([work, grace]))),
    );
  }

  #stop(): void {
    this.#left = true;
    clearInterval(this.#timer);
    this.#presence?.withdraw();
  }

  #isServed(account: string): boolean {
    return isPresent(this.profile.config.dataDir, "scheduler", account);
  }

  #alone(name: string, work: () => Promise<void>): Promise<void> {
    if (this.#closed || this.#running.has(name)) return Promise.resolve();
    const running = work()
      .catch((error) => this.#report(error))
      .finally(() => this.#running.delete(name));
    this.#running.set(name, running);
    return running;
  }

  async #look(key: string): Promise<void> {
    const account = await accountWithKey(this.profile, key);
    const next = performance.now() + LOOK_MS[account?.index === "off" ? "alone" : "synced"];
    const [last, now] = [this.#looks.get(key)?.last, Date.now()];
    this.#looks.set(key, { next, last });
    const oldest = this.profile.state.rules.all().find((rule) => rule.account === key)?.created;
    if (account) await lookForArrivals(account, Math.min(last ?? oldest ?? now, now));
    this.#looks.set(key, { next, last: now });
  }

  async #work(queue: Queue): Promise<void> {
    const isOurs = this.profile.config.accounts.some(({ key }) => key === queue.account);
    // A failed attempt would put the job off for the process that has the account, too.
    if (!isOurs && this.#isServed(queue.account)) return;
    const release = tryLock(this.profile.config.dataDir, lockOf(queue));
    if (!release) return;
    try {
      const { jobs } = this.profile.state;
      // One at a time, and read anew under the lock, since each is due only as the clock stands then.
      const next = () => jobs.ready(queue.kind, queue.account, queue.kind === "arrival" ? ARRIVALS_AT_ONCE : 1);
      const tried = new Set<string>();
      for (let ready = next(); ready[0] && !tried.has(ready[0].id) && !this.#closed; ready = next()) {
        const [first] = ready;
        tried.add(first.id);
        try {
          const account = await accountWithKey(this.profile, queue.account);
          if (!account) throw new Failure("unknown_account", "Its account is no longer in the config", "Add it again");
          await this.#do(queue.kind, account, first, ready);
        } catch (error) {
          const { reason } = toFailure(error);
          this.profile.state.transaction(() => {
            for (const job of ready) jobs.postpone(job, reason);
          });
        }
      }
    } finally {
      release();
    }
  }

  /** Each removes its job when it is done, and throws to be tried again. */
  #do(kind: JobKind, account: Account, job: Job, all: Job[]): Promise<unknown> {
    switch (kind) {
      case "send":
        return this.outbox.sendDue(account, job.id);
      case "file":
        return fileLater(this.profile, account, job.id);
      case "draft":
        return fileAsDraft(this.profile, account, job.id);
      case "wake":
        return wake(this.profile, account, job);
      case "arrival":
        return applyRules(this.profile, account, all);
    }
  }

  #report(error: unknown): void {
    const { reason } = toFailure(error);
    if (!this.#closed && reason !== this.#lastProblem) log(`Scheduled work has to wait: ${reason}`);
    this.#lastProblem = reason;
  }
}
