import { type Entry, entryOf, isAddressed, type Mail, type Setting } from "./mail.ts";

/** A contact may well write from a new address, but seldom to talk of money or passwords. */
export const isSuspect = (mail: Mail): boolean => mail.forged || (mail.cautions.length > 0 && mail.gist().baits);

/** What may be a fraud needs a warning and no reply, whatever it asks. `needs` are the entries that it would have had. */
export function suspectsIn(all: Mail[], needs: Entry[], { since, history }: Setting): Entry[] {
  const tiers = new Map(needs.map(({ mail, tier }) => [mail, tier]));
  return all.filter(isSuspect).flatMap((mail) => {
    const personal = ["person", "notice"].includes(mail.kind) && isAddressed(mail, history);
    const tier = personal && mail.inInbox && mail.arrived >= since ? "sure" : tiers.get(mail);
    return tier ? entryOf(mail, [[true, 0, "it may be a fraud: see its cautions"]], { tier }) : [];
  });
}
