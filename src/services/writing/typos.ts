import { isOwn } from "../../accounts/naming.ts";
import { addressKey, formatAddress, sameAddress } from "../../mail/address.ts";
import { oneTypoApart } from "../../mail/compose/slips.ts";
import type { Address } from "../../mail/message.ts";
import { or, type Query } from "../../mail/query/query.ts";
import type { Account } from "../../messages/account.ts";
import { historyOf } from "../../messages/history/history.ts";
import { otherMail } from "./other-mail.ts";

const MESSAGES_COMPARED = 100;

const naming = (value: string): Query =>
  or({ kind: "contains", field: "from", value }, { kind: "contains", field: "recipients", value });

/** The people in these messages, except in what machines and lists sent. */
async function peopleIn(account: Account, query: Query, gaps: string[]): Promise<Address[]> {
  return (await otherMail(account, query, { limit: MESSAGES_COMPARED, gaps })).flatMap(({ message }) => {
    const { from, to, cc, bcc, bulk, automated } = message;
    return isOwn(account, from?.address) || !(bulk || automated) ? [from ?? [], to, cc, bcc].flat() : [];
  });
}

/** One typo is in the domain, or else leaves one half of the name as it is. */
function nearTo(address: string): Query {
  const at = address.lastIndexOf("@");
  const middle = Math.floor(at / 2);
  const patterns = [`${address.slice(0, middle)}*${address.slice(at)}`, `*${address.slice(middle + 1)}`];
  return or(naming(address.slice(0, at + 1)), { kind: "sender", patterns });
}

/** Whether a typo is likely enough to be worth a search. It asks no provider. */
export function resemblesContact(account: Account, address: string): boolean {
  const { contacts } = historyOf(account);
  return !contacts.has(addressKey(address)) && [...contacts.keys()].some((known) => oneTypoApart(address, known));
}

/** A sentence if this address is new and nearly a known one. Whom any of `all` has written to is known. */
export async function typoIn(account: Account, all: Account[], address: string, gaps: string[]): Promise<string[]> {
  const books = all.map((each) => historyOf(each).contacts);
  if (books.some((contacts) => contacts.has(addressKey(address)))) return [];
  if ((await peopleIn(account, naming(address), gaps)).some((known) => sameAddress(known.address, address))) return [];
  const isMeant = (known: Address) => oneTypoApart(address, known.address);
  const writtenTo = books.flatMap((contacts) => [...contacts].map(([known, name]) => ({ name, address: known })));
  const meant = writtenTo.find(isMeant) ?? (await peopleIn(account, nearTo(address), gaps)).find(isMeant);
  const isNew = gaps.length > 0 ? "seems new, and is" : "is new, and";
  return meant ? [`${address} ${isNew} one typo away from your contact ${formatAddress(meant)}.`] : [];
}
