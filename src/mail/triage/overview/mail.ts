import { addressKey } from "../../address.ts";
import { dateOf, type IdentifiedMessage } from "../../email.ts";
import type { Address } from "../../message.ts";
import type { Undelivered } from "../bounce.ts";
import type { History } from "../history.ts";
import type { Kind } from "../kind.ts";
import type { Gist } from "../wording/gist.ts";
import type { Notice } from "../wording/notice.ts";

/** A message with what triage has found out about it. */
export interface Mail extends IdentifiedMessage {
  kind: Kind;
  cautions: string[];
  /** A caution says that its sender is false, and not just new. */
  forged: boolean;
  /** The user wrote it. */
  mine: boolean;
  inInbox: boolean;
  inTrash: boolean;
  /** When it became the user's concern: its arrival, or for the user's own mail its date. */
  arrived: number;
  /** Its text holds the user's name anywhere. This is much quicker to tell than its gist. */
  namesUser(): boolean;
  /** Its words as a person's and as a program's, worked out on first use. */
  gist(): Gist;
  notice(): Notice;
}

export interface Setting {
  history: History;
  since: number;
  now: number;
}

/** `sure` is always shown. `unsure` may need the user, and is shown while there is room. `faint` fills a quiet day. */
export const TIERS = ["sure", "unsure", "faint"] as const;
export type Tier = (typeof TIERS)[number];

export interface Entry {
  mail: Mail;
  reason: string;
  /** Higher comes first. */
  weight: number;
  tier: Tier;
  asks?: string | null;
  promise?: string;
  /** It is shown as one line, in `other`. */
  line?: true;
  bounce?: { failed: Undelivered[]; sent?: Mail };
}

/** Whether it holds, what it weighs, and its words in the reason. */
export type Sign = [holds: unknown, weight: number, words?: string];

export function entryOf(mail: Mail, signs: Sign[], more: Partial<Entry> = {}): Entry {
  const found = signs.filter(([holds]) => holds);
  const reason = found.flatMap(([, , words]) => words ?? []).join(", ") || "not answered yet";
  const weight = found.reduce((sum, [, each]) => sum + each, 0);
  return {
    mail,
    reason: `${reason.charAt(0).toUpperCase()}${reason.slice(1)}.`,
    // Mail with a caution stays in sight, below all that has none.
    weight: mail.cautions.length > 0 ? weight - 100 : weight,
    tier: "sure",
    asks: mail.gist().asks,
    ...more,
  };
}

/** When it was written, as far as that can be believed: nothing is written after it arrives. */
export const writtenAt = (email: IdentifiedMessage): number => Math.min(dateOf(email), email.received);

export const keysOf = (people: Address[]): string[] => people.map(({ address }) => addressKey(address));
export const senderKey = ({ message }: IdentifiedMessage): string => addressKey(message.from?.address ?? "");
export const recipientKeys = ({ message }: IdentifiedMessage): string[] => keysOf([...message.to, ...message.cc]);

/** The user's own address, or another at the user's firm. */
export const isInHouse = (address: string, { own, firms }: History): boolean =>
  own.has(address) || firms.some((firm) => address.endsWith(`@${firm}`) || address.endsWith(`.${firm}`));

/** It names the user or the user's firm, unlike what came by Bcc or through a list. */
export const isAddressed = (mail: Mail, history: History): boolean =>
  [...recipientKeys(mail), ...mail.message.deliveredTo.map(addressKey)].some((key) => isInHouse(key, history));

export const isForward = ({ message }: Mail): boolean => /^(fwd?|wg|tr|rv):/i.test(message.subject ?? "");

/** The user's request to leave a list. Unless the list has words of its own for that, one of these says so. */
export const isLeaving = ({ message: { to, subject, text, inReplyTo } }: Mail): boolean =>
  to.some(({ address }) => /unsub|^leave\b|[-+]leave@/i.test(address)) ||
  (inReplyTo === null && [subject ?? "", text].some((each) => /^\s*unsubscribe([-_: ]\S+)?\s*$/i.test(each)));
