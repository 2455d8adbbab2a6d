import { composeNew } from "../../mail/compose/compose.ts";
import type { Account } from "../../messages/account.ts";
import type { Dispatch } from "./delivery.ts";
import type { OutboxItem } from "./held.ts";

/** Something other than mail that a person approves as they approve mail. Its keys are a stored format. */
export interface Request {
  kind: "rule" | "unsubscribe";
  /** "Add this rule?" */
  question: string;
  /** For the button: "Add rule". */
  verb: string;
  /** All that the person needs to decide. They can hold strangers' text. */
  lines: string[];
  /** What is carried out, as plain data. */
  plan: unknown;
}

export interface Carried {
  result: string;
  /** For the caller, where nobody had to be waited for. */
  details?: unknown;
  undoId?: string;
}

/** Does what was approved. `send` sends mail that the approval covers, through every other check. */
export type CarryOut = (
  account: Account,
  request: Request,
  send: (item: OutboxItem) => Promise<Dispatch>,
) => Promise<Carried>;

/** In the shape of mail, so that whatever can show held mail can show it. */
export function itemOf({ address }: Account, request: Request): OutboxItem {
  const blank = composeNew({ from: { name: "", address }, signature: "" }, {});
  const draft = { ...blank, subject: request.question, text: request.lines.join("\n"), html: null };
  return { message: { draft, mime: Buffer.alloc(0) }, followUp: {}, request };
}
