import type { Outcome } from "../../backends/backend.ts";
import { failed } from "../../backends/outcome.ts";
import { Failure, toFailure } from "../../failure.ts";
import type { IdRecord } from "../../store/state/ids.ts";
import type { Account } from "../account.ts";
import { notSearched } from "../find/gaps.ts";
import { type Handle, handleOf, withoutRepeats } from "./handle.ts";
import { NotSeen } from "./not-seen.ts";
import { relocate } from "./relocate.ts";

/** The same words for an id that never was, one whose message is gone, and one that `allowed_senders` hides. */
export function noSuchMessage(id: string): Failure {
  return new Failure(
    "not_found",
    `There is no message ${id.slice(0, 200)}`,
    "List or search again for its current email_id",
  );
}

/** Answers undefined for a message that is not at its recorded place. */
type Attempt<T> = (records: IdRecord[]) => Promise<(Outcome<T> | undefined)[]>;

/** Tries each message where it was last seen. Those that have left are looked for, and tried once more there. */
export async function followMoves<T>(account: Account, handles: Handle[], attempt: Attempt<T>): Promise<Outcome<T>[]> {
  const outcomes = new Map<string, Outcome<T>>();
  const recordsOf = (some: Handle[]) => some.flatMap(({ record }) => record ?? []);
  const tryAtRecordedPlace = async (some: Handle[]) => {
    const present = some.filter(({ record }) => record?.present);
    const results = present.length > 0 ? await attempt(recordsOf(present)) : [];
    present.forEach(({ emailId }, i) => {
      if (results[i]) outcomes.set(emailId, results[i]);
    });
  };

  const unique = withoutRepeats(handles);
  await tryAtRecordedPlace(unique);
  const missed = unique.filter(({ emailId, record }) => record && !outcomes.has(emailId));
  try {
    const unsearched = missed.length > 0 ? await relocate(account, recordsOf(missed)) : [];
    await tryAtRecordedPlace(missed.map(({ emailId }) => handleOf(account, emailId)));
    // A fault may pass, so work that waits on the message tries again. A mailbox that is closed to the user stays so.
    const skipped = unsearched.find(({ failure }) => failure.code === "provider_error") ?? unsearched[0];
    if (skipped) {
      const code = skipped.failure.code === "provider_error" ? "provider_error" : "not_found";
      const unsure = failed(new NotSeen(code, notSearched(account, skipped.mailbox, skipped.failure)));
      for (const { emailId } of missed) if (!outcomes.has(emailId)) outcomes.set(emailId, unsure);
    }
  } catch (error) {
    for (const { emailId } of missed) outcomes.set(emailId, failed(toFailure(error)));
  }
  return handles.map(({ emailId }) => outcomes.get(emailId) ?? failed(noSuchMessage(emailId)));
}
