import { isPublicDomain, organisationOf } from "../../authenticity/domains.ts";
import { hasFlag, SEEN } from "../../email.ts";
import { filesOf } from "../../message.ts";
import { fold } from "../../query/fold.ts";
import type { History } from "../history.ts";
import { isMassMailed, isRequest } from "../wording/phrases.ts";
import { type Mail, recipientKeys, senderKey } from "./mail.ts";

const MANY_LINKS = 8;
/** The length of a circular, in characters. */
export const LONG = 1_500;
const INTRODUCTION = 50;

/** A mailing that lacks a newsletter's headers. */
export function isMailing({ message: { text, inReplyTo } }: Mail): boolean {
  if (inReplyTo !== null) return false;
  const links = text.match(/https?:\/\//g)?.length ?? 0;
  return (
    links >= (text.length > 2 * LONG ? MANY_LINKS / 2 : MANY_LINKS) ||
    isMassMailed(fold(`${text.slice(0, 500)} ${text.slice(-1_500)}`))
  );
}

export const isReply = ({ message }: Mail) => /^re:/i.test(message.subject ?? "");
export const posesAsReply = (mail: Mail) => mail.message.inReplyTo === null && isReply(mail);

/** Providers that are too small to be known by name mostly say what they are. */
const isPrivate = (domain: string) => isPublicDomain(domain) || /mail|post|corre[oi]|courriel|poczta/.test(domain);

/**
 * How a stranger's monologue reads. It is a `pitch` by its parts, and `cold` if it only has a pitch's shape: a
 * question from an unknown firm, to the user alone, with nothing of an enquiry.
 */
export function approachIn(thread: Mail[], history: History): "pitch" | "cold" | undefined {
  const [first] = thread;
  if (!first || thread.some((mail) => senderKey(mail) !== senderKey(first))) return undefined;
  const { message, flags } = first;
  const byTool = posesAsReply(first) || message.viaService;
  const parts = Math.max(...thread.map((mail) => mail.gist().pitchParts)) + (byTool ? 1 : 0);
  const domain = organisationOf(senderKey(first));
  if (isMailing(first) || parts >= (isPrivate(domain) ? 3 : 2)) return "pitch";
  const { asks, enquires, length } = first.gist();
  const alone = message.inReplyTo === null && recipientKeys(first).length <= 1 && filesOf(message).length === 0;
  const relayed = message.bulk || /^\w*form(ul\w+|s)?@/.test(senderKey(first));
  if (isPrivate(domain) || relayed || !alone || !asks || enquires) return undefined;
  // A seller must introduce the offer, asks for no work, and is seldom opened.
  if (parts === 0 && (length < INTRODUCTION || isRequest(fold(asks)) || hasFlag(flags, SEEN))) return undefined;
  return [...history.contacts.keys()].some((contact) => contact.endsWith(`@${domain}`)) ? undefined : "cold";
}
