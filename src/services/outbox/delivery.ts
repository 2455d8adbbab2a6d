import type { Certainty, RecipientOutcome } from "../../backends/transport.ts";
import type { Failure } from "../../failure.ts";

/** As the contract spells it, and as the journal keeps it. */
export interface Delivery {
  status: "sent" | "partial" | "failed" | "unknown" | "held";
  message_id?: string;
  approval_id?: string;
  sent_copy: Certainty | "skipped";
  recipients: RecipientOutcome[];
}

export interface Dispatch {
  delivery: Delivery;
  warnings: string[];
  /** Why nothing left, when the status is `failed`. */
  failure?: Failure;
}

export function statusOf(recipients: RecipientOutcome[]): "sent" | "partial" | "failed" | "unknown" {
  const some = (status: Certainty) => recipients.some((recipient) => recipient.status === status);
  if (some("succeeded")) return some("failed") || some("unknown") ? "partial" : "sent";
  return some("unknown") ? "unknown" : "failed";
}

export const wasAccepted = ({ status }: Delivery): boolean => status === "sent" || status === "partial";

export function listRecipients(recipients: RecipientOutcome[]): string {
  return recipients
    .map(({ address, status, reason }) => `${address}: ${status}${reason ? ` (${reason})` : ""}`)
    .join("; ");
}

export function describeDelivery({ status, recipients, sent_copy, message_id, approval_id }: Delivery): string {
  if (status === "held") {
    return `Not sent: held for the owner's approval. Tell them to run \`postwright approve ${approval_id}\` in a terminal, or to open \`postwright ui\`, within a day.`;
  }
  const opening = {
    sent: "Sent.",
    partial: "Sent to some recipients only.",
    failed: "Not sent.",
    unknown: "It is unknown whether this was sent: do not send it again before someone has checked.",
  }[status];
  return `${opening} ${listRecipients(recipients)}. Sent copy: ${sent_copy}.${message_id ? ` Message-ID: ${message_id}` : ""}`;
}
