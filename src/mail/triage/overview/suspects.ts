import type { History } from "../history.ts";
import { type Entry, entryOf, isAddressed, isInHouse, type Mail, type Setting, senderKey } from "./mail.ts";

/** A contact may well write from a new address, but seldom to talk of money or passwords. */
export function isSuspect(mail: Mail, history: History): boolean {
  if (mail.cautions.length > 0) return mail.forged || mail.gist().baits;
  const sender = senderKey(mail);
  const stranger = !mail.mine && !history.contacts.has(sender) && !isInHouse(sender, history);
  return stranger && mail.kind === "person" && mail.message.inReplyTo === null && mail.gist().phishes;
}

/** What may be a fraud needs a warning and no reply, whatever it asks. `needs` are the entries that it would have had. */
export function suspectsIn(all: Mail[], needs: Entry[], { since, history }: Setting): Entry[] {
  const tiers = new Map(needs.map(({ mail, tier }) => [mail, tier]));
  return all
    .filter((mail) => isSuspect(mail, history))
    .flatMap((mail) => {
      const personal = ["person", "notice"].includes(mail.kind) && isAddressed(mail, history);
      const tier = personal && mail.inInbox && mail.arrived >= since ? "sure" : tiers.get(mail);
      const why = mail.cautions.length > 0 ? "see its cautions" : "a stranger is after account details or gift cards";
      return tier ? entryOf(mail, [[true, 0, `it may be a fraud: ${why}`]], { tier }) : [];
    });
}
