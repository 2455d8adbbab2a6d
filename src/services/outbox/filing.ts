import type { Account, Profile } from "../../messages/account.ts";
import { fileSentCopy, noteProviderCopy } from "../../messages/changes/sent-copy.ts";
import { quietly } from "../../messages/changes/writer.ts";
import type { Delivery } from "./delivery.ts";
import { runFollowUp } from "./follow-up.ts";
import { type OutboxItem, redated, unpackHeld } from "./held.ts";

/** The journal's form of an accepted send also says what is needed to file it after a restart. */
export interface Owed {
  /** We file the Sent copy, and not the provider. */
  copy: boolean;
  /** The Date that it went out with. */
  date: number;
}

/**
 * Files the Sent copy and runs the follow-up, and only then lets the journal drop the message. Both look before they
 * act, so they can be repeated. It updates `delivery`, and answers with warnings.
 */
export async function file(
  profile: Profile,
  account: Account,
  id: string,
  { message, followUp }: OutboxItem,
  delivery: Delivery,
  owed: Owed,
): Promise<string[]> {
  const { state } = profile;
  const job = { kind: "file", id } as const;
  const { unsubscribes: list } = followUp;
  if (list !== undefined) quietly(() => state.unsubscribes.record(account.key, list, owed.date));
  let problem: string | undefined;
  if (owed.copy && delivery.sent_copy !== "succeeded") {
    let copy = await fileSentCopy(account, message);
    // A connection that had gone stale is replaced by the second attempt.
    if (copy.failure?.code === "connection_failed") copy = await fileSentCopy(account, message);
    delivery.sent_copy = copy.status;
    problem = copy.failure?.reason;
    quietly(() => state.sends.amend(id, JSON.stringify({ ...delivery, owed })));
  } else await noteProviderCopy(account).catch(() => {});
  const warnings = await runFollowUp(profile, followUp, delivery);
  quietly(() =>
    state.transaction(() => {
      if (problem) return state.jobs.postpone(job, problem);
      state.jobs.remove(job);
      state.sends.amend(id, JSON.stringify(delivery));
      state.sends.dropBytes(id);
    }),
  );
  if (!problem) return warnings;
  const kept = "The copy is kept, and is filed as soon as it can be. Do not send it again.";
  return [`The message went out, but its copy is not in Sent yet (${problem}). ${kept}`, ...warnings];
}

/** The `file` job, for a send whose own process could not finish it. */
export async function fileLater(profile: Profile, account: Account, id: string): Promise<void> {
  const { sends, jobs } = profile.state;
  const [record, bytes] = [sends.get(id), sends.bytesOf(id)];
  if (!record?.delivery || !bytes) return jobs.remove({ kind: "file", id });
  const { owed, ...delivery }: Delivery & { owed: Owed } = JSON.parse(record.delivery);
  await file(profile, account, id, redated(await unpackHeld(bytes), owed.date), delivery, owed);
}
