import type { Socket } from "node:net";
import { ImapStream } from "imapflow/lib/handler/imap-stream.js";
import type { ImapStreamItem } from "imapflow/lib/handler/types.js";
import { type Failure, messageOf } from "../../../failure.ts";
import { LIMITS, MIB } from "../../../limits.ts";
import type { Server } from "../../server.ts";
import { Dropped, stalled, Unresponsive } from "../connection/failures.ts";
import { type Data, parseData, type Reply } from "./response.ts";
import { type Command, isPrintable } from "./syntax.ts";

interface Pending {
  data: Data[];
  resolve(reply: Reply): void;
  reject(failure: Failure): void;
}

const UPLOAD_STEP = 64 * 1024;
/** Ending an IDLE is no work for a server, so one that takes longer is gone. */
const DONE_MS = 5_000;
/** Without a logger of ours, imapflow makes one that writes to stdout. */
const SILENT = { trace() {}, debug() {}, info() {}, warn() {}, error() {}, fatal() {} };
const UNTAGGED_OK = Buffer.from("* OK ");

/**
 * A signed-in connection that pipelines: imapflow reads the responses, but its own queue would wait out a round trip
 * for each command. It ends for good at the first drop, or when an answer is due and no byte has moved for too long.
 */
export class Wire {
  failure: Failure | null = null;
  /** Sees each untagged response as it comes, and says whether its command's reply should hold it too. */
  onData: ((data: Data) => boolean) | null = null;

  readonly #pending = new Map<string, Pending>();
  /** The write queue. Its first entry is being written. */
  readonly #outgoing: Buffer[] = [];
  #tags = 0;
  #bye = "";
  #onContinue: (() => void) | null = null;
  #watchdog: NodeJS.Timeout | null = null;
  #deadline: NodeJS.Timeout | null = null;
  #moved = false;
  #limitMs: number;

  constructor(
    private readonly socket: Socket,
    private readonly server: Server,
    private readonly literalPlus: boolean,
  ) {
    this.#limitMs = server.timeoutMs;
    const lines = new ImapStream({ logger: SILENT, maxResponseSize: LIMITS.messageBytes + 16 * MIB });
    const drop = (cause: string) => this.#destroy(new Dropped(server, this.#bye || cause));
    lines.on("data", (item: ImapStreamItem) => this.#read(item).then(item.next, (error) => drop(messageOf(error))));
    lines.on("error", (error) => drop(error.message));
    // Only once every line that came before the close has been read.
    lines.on("end", () => drop("closed by the server"));
    socket.on("data", (chunk) => {
      this.clearDeadline();
      this.#progress();
      lines.write(chunk);
    });
    socket.on("error", (error) => drop(error.message));
    socket.on("close", () => lines.end());
    socket.setTimeout(0).setNoDelay(true).unref().resume();
  }

  /** Sends the commands at once and waits for every completion. One exchange at a time. `limitMs` bounds a silence. */
  async exchange(commands: Command[], limitMs = this.server.timeoutMs): Promise<Reply[]> {
    this.#limitMs = limitMs;
    const all = commands.map((command) => (typeof command === "string" ? [command] : command));
    if (all.flat().some((piece) => typeof piece === "string" && !isPrintable(piece))) {
      throw new Error("An IMAP command held a character that belongs in a literal");
    }
    const replies: Promise<Reply>[] = [];
    let unsent: Buffer[] = [];
    const flush = () => {
      this.#write(Buffer.concat(unsent));
      unsent = [];
    };
    next: for (const pieces of all) {
      const { tag, reply } = this.#expect();
      replies.push(reply);
      unsent.push(Buffer.from(`${tag} `));
      for (const piece of pieces) {
        if (typeof piece !== "string") {
          unsent.push(Buffer.from(`{${piece.length}${this.literalPlus ? "+" : ""}}\r\n`));
          if (!this.literalPlus) {
            flush();
            // A literal that was refused must not be sent: the server would read it as commands.
            if (!(await this.#invited(reply))) continue next;
          }
        }
        unsent.push(typeof piece === "string" ? Buffer.from(piece) : piece);
      }
      unsent.push(Buffer.from("\r\n"));
    }
    flush();
    return Promise.all(replies);
  }

  /** Idles for a while. `onIdle` is called once the server has agreed, and `onDone` as the IDLE is ended. */
  async idle(ms: number, onIdle: () => void, onDone: () => void): Promise<Reply> {
    const { tag, reply } = this.#expect();
    this.#write(Buffer.from(`${tag} IDLE\r\n`));
    if (!(await this.#invited(reply))) return reply;
    this.#disarm();
    onIdle();
    const timer = setTimeout(() => {
      onDone();
      this.#arm();
      this.setDeadline(DONE_MS);
      this.#write(Buffer.from("DONE\r\n"));
    }, ms);
    return reply.finally(() => clearTimeout(timer));
  }

  /** Ends the connection unless a byte arrives within this time. */
  setDeadline(ms: number): void {
    this.clearDeadline();
    const timer = setTimeout(() => {
      setImmediate(
        () => this.#deadline === timer && this.#pending.size && this.#destroy(new Unresponsive(this.server)),
      );
    }, ms).unref();
    this.#deadline = timer;
  }

  get hasDeadline(): boolean {
    return this.#deadline !== null;
  }

  clearDeadline(): void {
    if (this.#deadline) clearTimeout(this.#deadline);
    this.#deadline = null;
  }

  /** Says goodbye if nothing is under way, without waiting for the answer. */
  close(): void {
    if (!this.failure && !this.#pending.size && !this.#outgoing.length) this.socket.write("Z LOGOUT\r\n");
    this.#destroy(new Dropped(this.server, "closed by Postwright"));
  }

  #destroy(failure: Failure): void {
    this.failure ??= failure;
    this.#disarm();
    this.socket.destroy();
    for (const pending of this.#pending.values()) pending.reject(this.failure);
    this.#pending.clear();
  }

  #expect(): { tag: string; reply: Promise<Reply> } {
    if (this.failure) throw this.failure;
    const tag = `P${++this.#tags}`;
    const reply = new Promise<Reply>((resolve, reject) => this.#pending.set(tag, { data: [], resolve, reject }));
    reply.catch(() => {});
    this.#arm();
    return { tag, reply };
  }

  #invited(reply: Promise<Reply>): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.#onContinue = () => resolve(true);
      reply.then(() => resolve(false), reject);
    });
  }

  /** In order: a server may refuse a literal while it is still being sent, and the next command must not land in it. */
  #write(bytes: Buffer): void {
    if (bytes.length && this.#outgoing.push(bytes) === 1) this.#upload();
  }

  /** In steps, so that a slow upload shows its progress. */
  #upload(): void {
    const [bytes] = this.#outgoing;
    if (this.failure || !bytes) return;
    this.socket.write(bytes.subarray(0, UPLOAD_STEP), (error) => {
      if (error) return;
      this.#progress();
      if (bytes.length > UPLOAD_STEP) this.#outgoing[0] = bytes.subarray(UPLOAD_STEP);
      else this.#outgoing.shift();
      this.#upload();
    });
  }

  async #read({ payload, literals }: ImapStreamItem): Promise<void> {
    const first = String.fromCharCode(payload[0] ?? 0);
    if (first === "+") return this.#onContinue?.();
    if (first === "*" || first === "[") {
      // Exchange sends a MOVE's [COPYUID] as a line of its own.
      const data = await parseData(first === "[" ? Buffer.concat([UNTAGGED_OK, payload]) : payload, literals);
      if (data.type === "BYE") this.#bye = data.text;
      if (this.onData?.(data) ?? true) this.#pending.values().next().value?.data.push(data);
      return;
    }
    const [, tag = "", status = "", text = ""] = /^(\S+) +(OK|NO|BAD|BYE)\b ?(.*)$/is.exec(payload.toString()) ?? [];
    const pending = this.#pending.get(tag);
    if (!pending) throw new Error("it sent a line that is not IMAP");
    this.#pending.delete(tag);
    if (!this.#pending.size) this.#disarm();
    pending.resolve({ ok: status.toUpperCase() === "OK", text, data: pending.data });
  }

  #progress(): void {
    this.#moved = true;
    this.#watchdog?.refresh();
  }

  #arm(): void {
    this.#watchdog ??= setTimeout(() => {
      // If our own event loop was blocked, the response may have arrived and not been read yet.
      this.#moved = false;
      setImmediate(() => {
        if (!this.#moved && this.#watchdog) this.#destroy(stalled(this.server, this.#limitMs));
      });
    }, this.#limitMs);
  }

  #disarm(): void {
    if (this.#watchdog) clearTimeout(this.#watchdog);
    this.#watchdog = null;
  }
}
