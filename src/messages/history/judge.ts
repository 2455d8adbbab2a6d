import { addressKey } from "../../mail/address.ts";
import { type Authenticity, authenticityOf, NO_CAUTIONS } from "../../mail/authenticity/cautions.ts";
import { DRAFT, hasFlag, type IdentifiedMessage } from "../../mail/email.ts";
import { kindOf } from "../../mail/triage/history.ts";
import type { Kind } from "../../mail/triage/kind.ts";
import type { Account } from "../account.ts";
import { historyOf } from "./history.ts";
import { learnHistory } from "./learn.ts";

/** What a message is, and why to doubt it, by what is known of its account. Call `learnHistory` first for all of that. */
export function judge(
  account: Account,
  email: Pick<IdentifiedMessage, "message" | "emailId" | "flags">,
): Authenticity & { kind: Kind } {
  const history = historyOf(account);
  const { message } = email;
  const kind = kindOf(message, history);
  // Anyone can reuse a Message-ID, but a server adds its verdicts only to what it receives.
  const written =
    history.own.has(addressKey(message.from?.address ?? "")) &&
    history.sent.has(message.messageId ?? "") &&
    !message.authentication;
  if (written || hasFlag(email.flags, DRAFT)) return { kind, ...NO_CAUTIONS };
  const participants = () => {
    const indexed = account.index === "off" ? [] : account.mailIndex.participantsBefore(account.key, email.emailId);
    const writtenTo = [message.inReplyTo ?? "", ...message.references].flatMap((id) => history.sent.get(id) ?? []);
    return indexed && [...indexed, ...writtenTo];
  };
  return { kind, ...authenticityOf(message, kind, history, participants) };
}

/** For whoever answers or forwards a message. */
export async function cautionsAbout(account: Account, email: IdentifiedMessage): Promise<string[]> {
  await learnHistory(account);
  return judge(account, email).cautions;
}

export const asWarning = (caution: string): string => `Caution about the original: ${caution}`;
