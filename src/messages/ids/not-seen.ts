import { Failure } from "../../failure.ts";

/** A message was not found, but some mail was not searched, and so it may not be gone. */
export class NotSeen extends Failure {
  constructor(code: "not_found" | "provider_error", gap: string) {
    super(code, `The message was not found, but may still exist. ${gap}`, "Try again later, or look in a mail program");
  }
}

export const isGone = (failure: Failure): boolean => failure.code === "not_found" && !(failure instanceof NotSeen);
