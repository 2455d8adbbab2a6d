export type FailureCode =
  | "ambiguous_id"
  | "approval_declined"
  | "attachment_not_allowed"
  | "auth_failed"
  | "cancelled"
  | "config_error"
  | "connection_failed"
  | "content_lost"
  | "duplicate_send"
  | "internal_error"
  | "invalid_argument"
  | "limit_exceeded"
  | "mailbox_not_found"
  | "no_account"
  | "not_allowed"
  | "not_downloaded"
  | "not_found"
  | "permission_denied"
  | "preview_required"
  | "provider_error"
  | "rate_limited"
  | "recipient_not_allowed"
  | "send_failed"
  | "storage_error"
  | "timeout"
  | "unknown_account"
  | "unreadable"
  | "unsupported";

const sentence = (text: string) => (/[.!?]$/.test(text) ? text : `${text}.`);

/** An error fit to show a person or a model: `code: cause. Next step.` Never put a secret in one. */
export class Failure extends Error {
  override name = "Failure";

  constructor(
    readonly code: FailureCode,
    readonly reason: string,
    readonly next: string,
  ) {
    super(`${code}: ${sentence(reason)} ${sentence(next)}`);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` that Node and most libraries put on their errors, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

export function toFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const message = messageOf(error);
  if (["ENOSPC", "EDQUOT", "EFBIG", "ERR_SQLITE_ERROR"].includes(codeOf(error) ?? "")) {
    return new Failure(
      "storage_error",
      `Local storage failed (${message})`,
      "Check the free space on the disk, then run `postwright doctor`",
    );
  }
  return new Failure("internal_error", message, "Try again; if it repeats, run `postwright doctor`");
}

export function isFailure(error: unknown, ...codes: FailureCode[]): error is Failure {
  return error instanceof Failure && codes.includes(error.code);
}
