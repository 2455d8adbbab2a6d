import { GraphError, type Reply } from "./call.ts";

export interface Fault {
  /** Answer with this status, cut the connection, or never answer. Without any, the request goes through. */
  status?: number;
  cut?: boolean;
  stall?: boolean;
  code?: string;
  retryAfter?: string;
  /** The request is carried out before the fault. */
  after?: boolean;
  /** How many matching requests pass first, and how many are hit. */
  skip?: number;
  times?: number;
  /** Runs at the moment of the fault. */
  run?(): unknown;
  /** Changes the real answer. */
  alter?(reply: Reply): Reply;
}

/** Thrown through a batch too, since its requests share one connection. */
export class Silence extends Error {
  constructor(readonly cut: boolean) {
    super("no answer");
  }
}

const CODES = { 429: "ApplicationThrottled", 403: "ErrorAccessDenied", 404: "ErrorItemNotFound" };

export function createFaults() {
  const armed: { pattern: RegExp; fault: Fault; skip: number; times: number }[] = [];
  return {
    /** Spoils requests whose `METHOD path?query`, decoded, fits the pattern: once, unless `times` says more. */
    when(pattern: RegExp, fault: Fault) {
      armed.push({ pattern, fault, skip: fault.skip ?? 0, times: fault.times ?? 1 });
    },
    /** Faults that have yet to strike. */
    pending: () => armed.filter(({ times }) => times > 0).map(({ pattern }) => pattern),
    clear: () => void armed.splice(0),

    async apply(line: string, work: () => Reply | Promise<Reply>): Promise<Reply> {
      const entry = armed.find((each) => each.times > 0 && each.pattern.test(line) && each.skip-- <= 0);
      if (!entry) return work();
      entry.times--;
      const { status, cut, stall, code, retryAfter, after, run, alter = (reply) => reply } = entry.fault;
      if (after) await work();
      await run?.();
      if (cut || stall) throw new Silence(Boolean(cut));
      if (!status) return alter(await work());
      const name = code ?? CODES[status] ?? "UnknownError";
      throw new GraphError(status, name, name, retryAfter ? { "Retry-After": retryAfter } : {});
    },
  };
}
