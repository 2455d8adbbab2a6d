// An account's `allowed_recipients` says where its mail may go, whichever account passes it on.
import { Failure } from "../../failure.ts";
import { matchesAny } from "../../mail/address.ts";
import { type Draft, recipientsOf } from "../../mail/compose/draft.ts";
import type { Account, Profile } from "../../messages/account.ts";
import type { OutboxItem } from "./held.ts";

function objectionOf({ name, allowedRecipients: allowed }: Account, sender: Account, draft: Draft) {
  if (!allowed) return undefined;
  const refusal = (what: string, next: string) =>
    new Failure(
      "recipient_not_allowed",
      `It holds mail from account ${name}, which may not write to ${what}`,
      `${next}; the owner can change \`allowed_recipients\` in the config`,
    );
  const outside = recipientsOf(draft).filter((address) => !matchesAny(address, allowed));
  if (outside.length > 0) return refusal(outside.join(", "), "Leave them out");
  // Its draft or Sent copy can be passed on under the sender's list alone. A pattern matches any that is narrower.
  const keepsIt = sender.allowedRecipients?.every((pattern) => matchesAny(pattern.replace(/^@/, "*@"), allowed));
  if (keepsIt || matchesAny(sender.address, allowed)) return undefined;
  return refusal(`${sender.address}, and account ${sender.name} would keep a copy`, `Write from account ${name}`);
}

/** Why this may be neither sent nor saved. `sources` are the accounts whose text or files it holds. */
export function objectionOfSources(sender: Account, draft: Draft, sources: Account[] = []): Failure | undefined {
  return sources.map((each) => (each.key === sender.key ? undefined : objectionOf(each, sender, draft))).find(Boolean);
}

/** As the config has them now. */
export async function sourcesOf(profile: Profile, { sources }: OutboxItem): Promise<Account[]> {
  return sources ? (await profile.accounts()).filter(({ key }) => sources.includes(key)) : [];
}
