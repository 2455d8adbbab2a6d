import { isPublicDomain, organisationOf } from "../../authenticity/domains.ts";
import { fold } from "../../query/fold.ts";
import { isMassMailed } from "../wording/phrases.ts";
import { type Mail, senderKey } from "./mail.ts";

const MANY_LINKS = 8;
/** The length of a circular, in characters. */
export const LONG = 1_500;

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

/** A stranger's monologue that is made like cold sales mail. A firm's address or a sales tool alone shows nothing. */
export function isPitch(thread: Mail[]): boolean {
  const [first] = thread;
  if (!first || thread.some((mail) => senderKey(mail) !== senderKey(first))) return false;
  const parts = Math.max(...thread.map((mail) => mail.gist().pitchParts));
  const byTool = posesAsReply(first) || first.message.viaService;
  const isPrivate = isPublicDomain(organisationOf(senderKey(first)));
  return isMailing(first) || parts + (byTool ? 1 : 0) >= (isPrivate ? 3 : 2);
}
