import { groupBy } from "../../batches.ts";
import { toFailure } from "../../failure.ts";
import { SEEN } from "../../mail/email.ts";
import type { Account } from "../account.ts";
import type { Call } from "../call.ts";
import type { Handle } from "../ids/handle.ts";
import { flagging } from "./flags.ts";
import { change } from "./gate.ts";

/** For a read, which must succeed even if this does not: what fails becomes a warning. */
export async function markAsRead(handles: Handle[], call: Call): Promise<{ marked: Set<string>; warnings: string[] }> {
  const marked = new Set<string>();
  const warnings: string[] = [];
  const mark = async ([account, some]: [Account, Handle[]]) => {
    try {
      const { failed } = await change(account, some, flagging({ add: [SEEN], remove: [] }), call);
      for (const { emailId } of some) marked.add(emailId);
      for (const { emailId, failure } of failed) {
        marked.delete(emailId);
        warnings.push(`${emailId} could not be marked as read: ${failure.message}`);
      }
    } catch (error) {
      warnings.push(`Nothing was marked as read: ${toFailure(error).message}`);
    }
  };
  await Promise.all([...groupBy(handles, (handle) => handle.account)].map(mark));
  return { marked, warnings };
}
