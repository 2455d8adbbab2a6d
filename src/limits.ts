import { Failure } from "./failure.ts";

export const MIB = 1024 * 1024;
export const DAY_MS = 86_400_000;

export const LIMITS = {
  idsPerRead: 500,
  idsPerChange: 1_000,
  matchesPerChange: 50_000,
  recipients: 100,
  bodyBytes: MIB,
  attachments: 20,
  attachmentBytes: 50 * MIB,
  messageBytes: 100 * MIB,
  /** Of one message's text and HTML, as they are stored. The rest is left out, with a warning. */
  textBytes: 16 * MIB,
  /** The characters of each message that are looked at where there are many: a thread, the snippets of a search. */
  skimLength: 200_000,
  mimeDepth: 100,
  queryLength: 2_000,
  /** What one page, thread or attachment may take with default arguments. */
  pageBytes: 60_000,
} as const;

export function assertReadableSize(bytes: number): void {
  if (bytes <= LIMITS.messageBytes) return;
  throw new Failure(
    "limit_exceeded",
    `The message is ${Math.ceil(bytes / MIB)} MiB and the limit for reading one is ${LIMITS.messageBytes / MIB} MiB`,
    "Open it in a mail program",
  );
}
