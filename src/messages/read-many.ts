import type { Outcome } from "../backends/backend.ts";
import { type FetchBudget, fetchInChunks } from "../backends/fetch-budget.ts";
import { attempt, failed, unwrap } from "../backends/outcome.ts";
import { batches, groupBy } from "../batches.ts";
import { Failure, toFailure } from "../failure.ts";
import { assertReadableSize } from "../limits.ts";
import type { IdentifiedMessage } from "../mail/email.ts";
import type { Account } from "./account.ts";
import { type Call, stopIfCancelled } from "./call.ts";
import { type Handle, withoutRepeats } from "./ids/handle.ts";
import { readEmails } from "./read.ts";
import { withRetrievedText } from "./retrieve.ts";

const BATCH = 100;

function withinLimits(email: IdentifiedMessage): IdentifiedMessage {
  assertReadableSize(email.size);
  const { overLimit } = email.message;
  if (overLimit) throw new Failure("limit_exceeded", overLimit.reason, overLimit.next);
  return email;
}

/**
 * Reads the text of any number of messages, in any accounts, and answers by email_id. Only a few texts of an account are
 * in memory at once, and `keep` takes what is needed of each. Accounts are read side by side, so that their waits do not add up.
 */
export async function readMany<T>(
  handles: Handle[],
  call: Call,
  keep: (account: Account, email: IdentifiedMessage) => Promise<T>,
): Promise<Map<string, Outcome<T>>> {
  const kept = new Map<string, Outcome<T>>();
  const readAccount = async ([account, ofAccount]: [Account, Handle[]]) => {
    const read = (some: Handle[], budget: FetchBudget) => {
      stopIfCancelled(call);
      return readEmails(account, some, "text", budget).catch((error) =>
        some.map((): Outcome<IdentifiedMessage> => failed(toFailure(error))),
      );
    };
    for (const batch of batches(ofAccount, BATCH)) {
      for await (const [{ emailId }, outcome] of fetchInChunks(batch, read)) {
        kept.set(
          emailId,
          await attempt(async () => keep(account, await withRetrievedText(account, withinLimits(unwrap(outcome))))),
        );
      }
    }
  };
  await Promise.all([...groupBy(withoutRepeats(handles), ({ account }) => account)].map(readAccount));
  return kept;
}
