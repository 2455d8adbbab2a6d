import type { Config } from "../config/config.ts";
import { type Failure, isFailure, toFailure } from "../failure.ts";
import { assertReadableSize } from "../limits.ts";
import { clip } from "../mail/characters.ts";
import { dateOf, type IdentifiedMessage } from "../mail/email.ts";
import { mboxEntry } from "../mail/mbox.ts";
import type { Attachment } from "../mail/message.ts";
import { type Call, stopIfCancelled } from "../messages/call.ts";
import { type Handle, handleOf, withoutRepeats } from "../messages/ids/handle.ts";
import { releaseMemory, reserveMemory } from "../messages/memory.ts";
import { isOutage, readOne } from "../messages/read.ts";
import { readWhole } from "../messages/read-whole.ts";
import { rawOf } from "../messages/retrieve.ts";
import { saveAttachment } from "./files.ts";
import { readThread } from "./thread.ts";

export interface ExportRequest {
  what: "attachments" | "eml" | "mbox";
  savePath?: string;
  thread: boolean;
}

export interface Export {
  /** How many messages were read and written whole. */
  exported: number;
  /** An mbox file has no `emailId`. */
  files: { emailId: string | null; path: string; size: number }[];
  failed: { emailId: string; failure: Failure }[];
  warnings: string[];
}

/** After these, the next message would fail in the same way. */
const endsAll = (failure: Failure) =>
  isOutage(failure) || isFailure(failure, "cancelled", "storage_error", "attachment_not_allowed");

async function withThreads(handles: Handle[], warnings: string[]): Promise<Handle[]> {
  const all = new Map<string, Handle>();
  for (const handle of handles) {
    if (all.has(handle.emailId)) continue;
    all.set(handle.emailId, handle);
    // A message that is gone is reported when it is read.
    const thread = await readThread(handle).catch((error) =>
      isFailure(error, "not_found") ? null : Promise.reject(error),
    );
    for (const { emailId } of thread?.emails ?? []) all.set(emailId, handleOf(handle.account, emailId));
    warnings.push(...(thread?.gaps ?? []));
  }
  return [...all.values()];
}

/** The bytes are not parsed, so that a message which cannot be read can still be saved. */
async function readRaw(handle: Handle, call: Call): Promise<{ email: IdentifiedMessage; raw: Buffer }> {
  const email = await readOne(handle, "headers");
  assertReadableSize(email.size);
  await reserveMemory(call, email.size);
  return { email, raw: await rawOf(handle.account, email) };
}

function titleOf(email: IdentifiedMessage): string {
  const subject = clip((email.message.subject ?? "").replace(/[\\/]/g, "_").replaceAll(":", ""), 80);
  return `${new Date(dateOf(email)).toISOString().slice(0, 10)} ${subject}`.trim();
}

async function asFile(handle: Handle, call: Call) {
  const { email, raw } = await readRaw(handle, call);
  return { attachments: [{ name: `${titleOf(email)}.eml`, content: raw }], gap: undefined };
}

/** Of a message that is not downloaded whole, the files that are, and why the others are missing. */
async function filesAtHand(handle: Handle, call: Call): Promise<{ attachments: Attachment[]; gap?: Failure }> {
  try {
    return (await readWhole(handle, call)).message;
  } catch (gap) {
    if (!isFailure(gap, "not_downloaded")) throw gap;
    const { ref, message } = await readOne(handle, "headers");
    const files = await Promise.all(message.attachments.map(({ name }) => handle.account.reader.part?.(ref, name)));
    return { attachments: files.flatMap((file) => file ?? []), gap };
  }
}

/** Gives what `work` makes of each message. One message at a time is in memory. */
async function* each<T>(handles: Handle[], result: Export, call: Call, work: (handle: Handle) => Promise<T>) {
  let ended: Failure | undefined;
  for (const [done, handle] of handles.entries()) {
    try {
      if (ended) throw ended;
      stopIfCancelled(call);
      yield await work(handle);
      result.exported++;
    } catch (error) {
      const failure = toFailure(error);
      if (endsAll(failure) && result.exported + result.files.length === 0) throw failure;
      if (endsAll(failure)) ended = failure;
      result.failed.push({ emailId: handle.typed ?? handle.emailId, failure });
    } finally {
      releaseMemory(call);
    }
    call.progress?.(done + 1, handles.length);
  }
}

async function saveMbox(config: Config, handles: Handle[], savePath: string | undefined, result: Export, call: Call) {
  const messages = each(handles, result, call, (handle) => readRaw(handle, call));
  // Read ahead, so that no file is made for nothing.
  let next = await messages.next();
  if (next.done) return;
  let size = 0;
  async function* content() {
    for (; !next.done; next = await messages.next()) {
      const entry = mboxEntry(next.value.email, next.value.raw);
      size += entry.length;
      yield entry;
    }
  }
  const path = await saveAttachment(
    config,
    { name: `${titleOf(next.value.email)}.mbox`, content: content() },
    savePath,
  );
  result.files.push({ emailId: null, path, size });
}

/** Saves messages, oldest first, under the rules of `saveAttachment`. */
export async function exportEmails(
  config: Config,
  selected: Handle[],
  request: ExportRequest,
  call: Call,
): Promise<Export> {
  const { what, savePath } = request;
  const result: Export = { exported: 0, files: [], failed: [], warnings: [] };
  const handles = request.thread ? await withThreads(selected, result.warnings) : withoutRepeats(selected);
  handles.sort((a, b) => (a.record?.date ?? 0) - (b.record?.date ?? 0));
  const fileName = { mbox: /\.[a-z]\w*$/i, eml: handles.length === 1 ? /\.eml$/i : null, attachments: null }[what];
  const place = savePath && !fileName?.test(savePath) ? `${savePath}/` : savePath;
  if (what === "mbox") return saveMbox(config, handles, place, result, call).then(() => result);

  const saving = each(handles, result, call, async (handle) => {
    const { attachments, gap } = await (what === "eml" ? asFile(handle, call) : filesAtHand(handle, call));
    for (const file of attachments) {
      const path = await saveAttachment(config, file, place);
      result.files.push({ emailId: handle.emailId, path, size: file.content.length });
    }
    if (gap) throw gap;
  });
  for await (const _ of saving);
  return result;
}
