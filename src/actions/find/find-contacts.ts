import { z } from "zod";
import { addressKey } from "../../mail/address.ts";
import { accountsNamed } from "../../messages/account.ts";
import { cautionsAbout } from "../../messages/history/judge.ts";
import { bouncedAddresses, ifBouncesKnown } from "../../services/bounces.ts";
import { findContacts as find } from "../../services/contacts.ts";
import { defineAction } from "../action.ts";
import { line, optional } from "../schema/inputs.ts";
import { count, isoDate, maybeText, text, texts, warnings } from "../schema/summary.ts";
import { windowOf } from "../schema/window.ts";

const MOST = 20;

export const findContacts = defineAction({
  name: "find_contacts",
  title: "Find a person's address",
  description:
    "Look up an address by part of a name or address, from past mail. Use rather than guess one. Changes nothing.",
  effect: "reads",
  input: z.object({ query: line.trim().min(1), account: optional }),
  output: z.object({
    contacts: z.array(
      z.object({
        name: maybeText,
        address: text,
        sent_count: count,
        received_count: count,
        last_date: text,
        bounced: z.object({ email_id: text, date: text, reason: text }).optional(),
        cautions: texts.optional(),
      }),
    ),
    warnings,
  }),
  example: { query: "maria" },
  async run(args, { profile }) {
    const accounts = await accountsNamed(profile, args.account);
    const { contacts, warnings } = await find(accounts, args.query);
    if (contacts.length > MOST)
      warnings.push(`Only the first ${MOST} of ${contacts.length} people are shown. Make the query longer.`);
    const shown = contacts.slice(0, MOST);
    const writtenTo = shown.filter(({ sent }) => sent > 0).map(({ address }) => address);
    const found = await Promise.all(
      accounts.map((account) =>
        ifBouncesKnown(account, warnings, (gaps) => bouncedAddresses(account, writtenTo, gaps)),
      ),
    );
    const bounceOf = (address: string) => {
      const bounce = found.map((each) => each?.get(addressKey(address))).find(Boolean);
      return bounce && { email_id: bounce.emailId, date: isoDate(bounce.date), reason: bounce.reason };
    };
    // An address that the user has never written to may be a look-alike of the one that is meant.
    const cautions = await Promise.all(
      shown.map(({ vouched, latest }) => {
        const account = accounts.find(({ key }) => key === latest?.account);
        return !vouched && latest && account ? cautionsAbout(account, latest) : [];
      }),
    );
    return {
      contacts: shown.map(({ name, address, sent, received, last }, i) => ({
        name: windowOf(name, 0, 200).text || null,
        address,
        sent_count: sent,
        received_count: received,
        last_date: isoDate(last),
        bounced: bounceOf(address),
        cautions: cautions[i]?.length ? cautions[i] : undefined,
      })),
      warnings,
    };
  },
});
