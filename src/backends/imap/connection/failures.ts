import { Failure } from "../../../failure.ts";
import { printableLine } from "../../../text/printable.ts";
import type { Server } from "../../server.ts";

export const DOCTOR = "Try again; if it repeats, run `postwright doctor`";

/** The server's message, made safe to quote. */
export const quotable = (text: string): string =>
  printableLine(text)
    .replace(/\s*\([\d.+ ]+ secs\)/, "")
    .slice(0, 300)
    .replace(/[. ]+$/, "");

/** The connection ended. Work that has changed nothing yet may be repeated on another. */
export class Dropped extends Failure {
  constructor(server: Server, why: string) {
    super("connection_failed", `The connection to ${server.host} was lost (${quotable(why)})`, DOCTOR);
  }
}

/** A connection gave no sign of life before its deadline. */
export class Unresponsive extends Dropped {
  constructor(server: Server) {
    super(server, "it no longer answers");
  }
}

/** The server is there, and takes no connection just now. `explained` is false where it only hung up. */
export class TurnedAway extends Failure {
  constructor(
    reason: string,
    next: string,
    readonly explained: boolean,
  ) {
    super("connection_failed", reason, next);
  }
}

export function closing(server: Server): Failure {
  return new Failure("cancelled", `The connection to ${server.host} is being closed`, "Try again");
}

export function stalled(server: Server, ms = server.timeoutMs): Failure {
  return new Failure(
    "timeout",
    `${server.host} did not answer within ${ms / 1000} s`,
    "Check the network and try again, or raise the account's timeout_seconds",
  );
}

/** For a connection that failed between a change and its answer. */
export function uncertain(failure: Failure): Failure {
  return new Failure(
    failure.code,
    `${failure.reason}, so the change may or may not have been made`,
    "Look at the mailbox before you repeat it",
  );
}

export function garbled(server: Server): Failure {
  return new Failure("provider_error", `${server.host} gave an answer that is incomplete or not valid IMAP`, DOCTOR);
}

/** A NO or BAD. `action` completes "refused to". */
export function refused(server: Server, action: string, text: string): Failure {
  const reason = `${server.host} refused to ${action} (${quotable(text) || "no reason given"})`;
  if (/throttled|\[THROTTLED\]|bandwidth limit|rate limit/i.test(text)) {
    const backoff = Number(/Backoff Time\D{0,3}(\d+)/i.exec(text)?.[1]);
    const wait = backoff ? `${Math.ceil(backoff / 1000)} s` : "a few minutes";
    return new Failure("rate_limited", reason, `Wait ${wait} and try again`);
  }
  if (/\[(TRYCREATE|NONEXISTENT)\]/i.test(text)) {
    return new Failure("mailbox_not_found", reason, "See list_mailboxes for the names");
  }
  if (/\[OVERQUOTA\]|quota/i.test(text)) return new Failure("provider_error", reason, "Free some space in the account");
  if (/\[(TOOBIG|LIMIT)\]/i.test(text)) return new Failure("limit_exceeded", reason, "Try with less");
  if (/\[(NOPERM|READ-ONLY)\]|not connected/i.test(text)) {
    return new Failure("permission_denied", reason, "Ask the mailbox's owner or administrator for access");
  }
  if (/\[(ALREADYEXISTS|CANNOT)\]|already exists/i.test(text)) {
    return new Failure("invalid_argument", reason, "Choose another name; list_mailboxes shows those in use");
  }
  return new Failure("provider_error", reason, DOCTOR);
}
