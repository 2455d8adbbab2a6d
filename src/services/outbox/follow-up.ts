import { isFailure, toFailure } from "../../failure.ts";
import { draftOf } from "../../mail/compose/compose.ts";
import { ANSWERED } from "../../mail/email.ts";
import type { WholeMessage } from "../../mail/message.ts";
import type { Profile } from "../../messages/account.ts";
import { isDraft } from "../../messages/changes/drafts.ts";
import { eraseOwn } from "../../messages/changes/erase.ts";
import { flagging } from "../../messages/changes/flags.ts";
import { change } from "../../messages/changes/gate.ts";
import { resolveId } from "../../messages/ids/resolve.ts";
import { readWhole } from "../../messages/read-whole.ts";
import type { Delivery } from "./delivery.ts";
import { fingerprintOf } from "./policy.ts";

/** What follows a send. Plain data, since held mail carries it until it is approved. */
export interface FollowUp {
  /** The email_id or Message-ID to mark as answered. */
  answers?: string;
  /** The draft that this sends, and the `versionOf` it that was read. */
  draft?: { emailId: string; version: string };
  /** The list that this asks to stop, which counts as asked only once the mail has gone. */
  unsubscribes?: string;
}

/** By content, since Exchange writes a message's MIME anew each time it is read. */
export function versionOf(message: WholeMessage): string {
  return fingerprintOf(draftOf(message, { name: "", address: "" }));
}

/** The draft that a send was made from, while it is still a draft and unchanged. */
export async function sourceDraft(profile: Profile, { emailId, version }: NonNullable<FollowUp["draft"]>) {
  try {
    const whole = await readWhole(await resolveId(profile, emailId, {}), null);
    return versionOf(whole.message) === version && (await isDraft(whole)) ? whole.email.emailId : undefined;
  } catch (error) {
    if (isFailure(error, "not_found")) return undefined;
    throw error;
  }
}

async function markAnswered(profile: Profile, id: string): Promise<string[]> {
  try {
    const handle = await resolveId(profile, id, {});
    const { failed } = await change(handle.account, [handle], flagging({ add: [ANSWERED], remove: [] }, true));
    if (failed[0]) throw failed[0].failure;
    return [];
  } catch (error) {
    // A draft may answer mail that is not here, and where the flag cannot be set the provider's own reply sets it.
    return isFailure(error, "not_found", "unsupported")
      ? []
      : [`The original could not be marked as answered (${toFailure(error).reason}).`];
  }
}

async function removeDraft(
  profile: Profile,
  draft: NonNullable<FollowUp["draft"]>,
  delivery: Delivery,
): Promise<string[]> {
  if (delivery.status !== "sent") return ["The draft was kept, since not every recipient got it."];
  try {
    const { account, email, message } = await readWhole(await resolveId(profile, draft.emailId, {}), null);
    if (versionOf(message) !== draft.version)
      return ["The draft was kept, since it has been changed after this version of it."];
    const failure = await eraseOwn(account, email, email.emailId);
    if (failure) throw failure;
    return [];
  } catch (error) {
    return isFailure(error, "not_found")
      ? []
      : [`The draft could not be removed (${toFailure(error).reason}). Do not send it again.`];
  }
}

/** Runs once the provider has accepted the message. Nothing here can fail the send: it answers with warnings. */
export async function runFollowUp(
  profile: Profile,
  { answers, draft }: FollowUp,
  delivery: Delivery,
): Promise<string[]> {
  return [
    ...(draft ? await removeDraft(profile, draft, delivery) : []),
    ...(answers ? await markAnswered(profile, answers) : []),
  ];
}
