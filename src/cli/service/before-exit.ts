import { setImmediate } from "node:timers/promises";
import { isFailure, toFailure } from "../../failure.ts";
import { log } from "../../log.ts";
import type { App } from "../../services/app.ts";
import { printableLine } from "../../text/printable.ts";
import { EXIT } from "../exit.ts";

/**
 * Runs a command that may send, and gives its exit status. A signal lets a send finish first. Before it ends,
 * it stays for mail that is about to go if nothing else would send it, and otherwise does what is due.
 */
export async function seeingMailOff(app: App, command: () => Promise<number>): Promise<number> {
  const began = Date.now();
  const stopListening = () => process.off("SIGHUP", end).off("SIGTERM", end);
  async function end(signal: NodeJS.Signals): Promise<void> {
    try {
      await app.outbox.drain();
      if (app.config.accounts.some(({ undoSendMs }) => undoSendMs > 0))
        await app.scheduler.seeOff(app.scheduler.leave());
      await app.outbox.drain();
      // So that the result is printed.
      await setImmediate();
    } finally {
      stopListening().kill(process.pid, signal);
    }
  }
  process.on("SIGHUP", end).on("SIGTERM", end);
  const status = await command()
    .finally(stopListening)
    .catch(async (error) => {
      if (isFailure(error, "cancelled")) await beforeExit(app, began);
      throw error;
    });
  return (await beforeExit(app, began)) ?? status;
}

/** Gives an exit status where the command's own mail did not go. */
async function beforeExit(app: App, began: number): Promise<number | undefined> {
  if (app.config.accounts.length === 0) return undefined;
  const { scheduler, outbox, state } = app;
  const mail = scheduler.leave().filter(({ updated }) => updated >= began);
  if (mail.length === 0) return void (await scheduler.catchUp());
  const seconds = Math.ceil(Math.max(0, ...mail.map(({ sendAt }) => (sendAt ?? 0) - Date.now())) / 1000);
  const cancel = () => {
    for (const { id } of mail) outbox.keepAsDraft(id).catch((error) => log(toFailure(error).reason));
  };
  // Closing the terminal is no wish to cancel.
  const stay = () => {};
  process.once("SIGINT", cancel).on("SIGHUP", stay).on("SIGTERM", stay);
  log(`Sending in ${seconds} s. Ctrl-C cancels it and leaves a draft.`);
  await scheduler.seeOff(mail);
  await outbox.drain();
  process.off("SIGINT", cancel).off("SIGHUP", stay).off("SIGTERM", stay);
  const ended = mail.flatMap(({ id }) => state.sends.get(id) ?? []);
  for (const { summary, status, note } of ended)
    log(printableLine(`"${summary.subject}": ${status}. ${note ?? ""}`.trim()));
  const statuses = {
    held: EXIT.held,
    partial: EXIT.partial,
    unknown: EXIT.unknown,
    cancelled: EXIT.interrupted,
    scheduled: EXIT.unreachable,
  };
  return Object.entries(statuses).find(([name]) => ended.some(({ status }) => status === name))?.[1];
}
