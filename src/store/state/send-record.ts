/** It waits for a person or for its time; it is under way; it has ended; or it never left, and why. */
export type SendStatus =
  | ("held" | "scheduled")
  | "sending"
  | ("sent" | "partial" | "failed" | "unknown" | "done")
  | ("rejected" | "expired" | "replaced" | "cancelled" | "drafted");

export interface SendSummary {
  from: string;
  recipients: string[];
  /** Those of the recipients that are not in To. The release did not record them. */
  cc?: string[];
  bcc?: string[];
  subject: string;
  /** The email_id of the draft that it sends. */
  draftId?: string;
  /** The time that its author chose. Mail that is due at another only waits out `undo_send_seconds`. */
  askedFor?: number;
  /** The stamp of the ticket that it got when it was last scheduled. */
  ticket?: string;
  /** Set where it is no mail, but something else that needs approval. */
  request?: "rule" | "unsubscribe";
}

export interface SendRecord {
  id: string;
  account: string;
  fingerprint: string;
  status: SendStatus;
  created: number;
  updated: number;
  summary: SendSummary;
  /** The outcome as it was reported, in JSON. */
  delivery: string | null;
  sendAt: number | null;
  /** While it is held. */
  expires: number | null;
  /** A person has approved it. */
  approved: 0 | 1;
  /** Why it is held again, or where its text has gone. */
  note: string | null;
  /** The journal still has the message itself. */
  kept: 0 | 1;
}
