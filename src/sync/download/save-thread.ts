import { Worker } from "node:worker_threads";
import { Mutex } from "async-mutex";
import { packageFile } from "../../package.ts";
import type { Batch } from "./save.ts";

export interface SaveJob {
  /** Of the index that the batch was queued in. */
  inode: string | null;
  key: string;
  mailbox: { id: number; name: string };
  batch: Batch;
}

const IDLE_MS = 5_000;

/** Writes a first sync's batches on another core, while the sync's own thread parses the next. It ends when idle. */
export class SaveThread {
  readonly #turn = new Mutex();
  #running: { worker: Worker; ended: Promise<unknown> } | undefined;
  #idle: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(private readonly dataDir: string) {}

  /** False if it was not saved, for whatever reason. The caller then saves it, and meets the fault itself. */
  save(job: SaveJob): Promise<boolean> {
    const saving = this.#turn.runExclusive(async () => {
      if (this.#closed) return false;
      clearTimeout(this.#idle);
      this.#running ??= this.#start();
      const { worker } = this.#running;
      const saved = await new Promise<boolean>((resolve) => {
        worker.removeAllListeners("message").once("message", resolve).postMessage(job);
      });
      this.#idle = setTimeout(() => void this.#stop(), IDLE_MS).unref();
      return saved;
    });
    return saving.catch(() => false);
  }

  /** Lets the batch that is being written finish, and takes no other. */
  close(): Promise<void> {
    this.#closed = true;
    return this.#stop();
  }

  #stop(): Promise<void> {
    return this.#turn.runExclusive(async () => {
      const running = this.#running;
      this.#running = undefined;
      running?.worker.postMessage(null);
      await running?.ended;
    });
  }

  #start() {
    const worker = new Worker(packageFile("dist/save.worker.js"), {
      workerData: this.dataDir,
      resourceLimits: { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 512 },
    });
    const ended = new Promise((resolve) => worker.once("exit", resolve));
    worker.on("error", () => {});
    worker.once("exit", () => {
      if (this.#running?.worker === worker) this.#running = undefined;
      // The answer to a job that the thread took with it.
      worker.emit("message", false);
    });
    return { worker, ended };
  }
}
