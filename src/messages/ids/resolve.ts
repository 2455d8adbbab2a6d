import { chooseOne } from "../../accounts/naming.ts";
import type { Outcome } from "../../backends/backend.ts";
import { unwrap } from "../../backends/outcome.ts";
import { groupBy } from "../../batches.ts";
import { Failure, toFailure } from "../../failure.ts";
import { looksLikeEmailId } from "../../store/state/random-id.ts";
import { type Account, accountsNamed, accountWithKey, type Profile } from "../account.ts";
import { fetchEmails } from "../find/provider-search.ts";
import { mailboxNamed } from "../mailboxes.ts";
import { refsNumbered } from "../offline/from-index.ts";
import { readEmails } from "../read.ts";
import { hidesMail } from "../visibility.ts";
import { byMessageId, type Where } from "./by-message-id.ts";
import { noSuchMessage } from "./follow.ts";
import type { Handle } from "./handle.ts";
import { handleOf } from "./handle.ts";
import { NotSeen } from "./not-seen.ts";
import { idAt, recordOf } from "./places.ts";

const isNumber = (id: string) => /^\d{1,15}$/.test(id);

/** Lets "a, b" stand for two ids. A Message-ID may itself hold a comma, so it is never split. */
export function splitIds(ids: string[]): string[] {
  return ids.flatMap((id) => {
    const parts = id.split(/[\s,]+/).filter(Boolean);
    return parts.length > 0 && parts.every((part) => looksLikeEmailId(part) || isNumber(part)) ? parts : [id.trim()];
  });
}

async function byEmailId(profile: Profile, id: string): Promise<Handle | undefined> {
  const [any] = await profile.accounts();
  const record = any && recordOf(any, id.toLowerCase());
  const account = record && (await accountWithKey(profile, record.account));
  return record && account && { account, emailId: record.emailId, record };
}

/** Those that `allowed_senders` hides. They must not resolve at all, or the way in which a call fails would tell. */
async function hiddenAmong(handles: Handle[]): Promise<Set<Handle>> {
  const hidden = new Set<Handle>();
  for (const [account, some] of groupBy(
    handles.filter(({ account }) => hidesMail(account)),
    ({ account }) => account,
  )) {
    const outcomes = await readEmails(account, some, "headers");
    for (const [i, handle] of some.entries()) {
      const outcome = outcomes[i];
      if (outcome?.ok === false && outcome.failure.code === "not_found") hidden.add(handle);
    }
  }
  return hidden;
}

async function byNumbers(accounts: Account[], numbers: string[], where: Where): Promise<Map<string, Handle>> {
  const [account, ...others] = accounts;
  const handles = new Map<string, Handle>();
  if (!account || numbers.length === 0) return handles;
  if (others.length > 0) throw chooseOne(`The number ${numbers[0]} does not say which account it is in`, accounts);
  const { name } = await mailboxNamed(account, where.mailbox ?? "INBOX");
  const refs = await refsNumbered(account, name, numbers.map(Number));
  const unknown = refs.filter((ref) => ref !== null).filter((ref) => !idAt(account, ref));
  await fetchEmails(account, unknown, "headers");
  numbers.forEach((number, i) => {
    const emailId = refs[i] && idAt(account, refs[i]);
    if (emailId) handles.set(number, handleOf(account, emailId));
  });
  return handles;
}

/** Turns ids of any form (email_id, Message-ID, the provider's number) into handles. */
export async function resolveIds(profile: Profile, ids: string[], where: Where): Promise<Outcome<Handle>[]> {
  const named = await accountsNamed(profile, where.account);
  const numbered = await byNumbers(named, ids.filter(isNumber), where);
  const resolve = async (id: string) => {
    if (isNumber(id)) return numbered.get(id);
    if (looksLikeEmailId(id)) return byEmailId(profile, id);
    if (!/^(<.+>|\S+@\S+)$/.test(id) || id.length > 998) return undefined;
    const others = where.anyAccount ? (await profile.accounts()).filter((account) => !named.includes(account)) : [];
    const gaps: string[] = [];
    const handle = (await byMessageId(named, id, where, gaps)) ?? (await byMessageId(others, id, where, gaps));
    if (!handle && gaps[0]) throw new NotSeen("not_found", gaps[0]);
    return handle;
  };
  const outcomes: Outcome<Handle>[] = [];
  for (const id of ids) {
    try {
      const value = await resolve(id);
      outcomes.push(value ? { ok: true, value: { ...value, typed: id } } : { ok: false, failure: noSuchMessage(id) });
    } catch (error) {
      outcomes.push({ ok: false, failure: toFailure(error) });
    }
  }
  const hidden = await hiddenAmong(outcomes.flatMap((outcome) => (outcome.ok ? [outcome.value] : [])));
  return outcomes.map((outcome, i) => {
    if (!outcome.ok) return outcome;
    if (hidden.has(outcome.value)) return { ok: false, failure: noSuchMessage(ids[i] ?? "") };
    const { account } = outcome.value;
    if (where.anyAccount || named.includes(account)) return outcome;
    const elsewhere = `${ids[i]} is in account ${account.name}, not ${named[0]?.name}`;
    return { ok: false, failure: new Failure("invalid_argument", elsewhere, "Leave out account") };
  });
}

export async function resolveId(profile: Profile, id: string, where: Where): Promise<Handle> {
  return unwrap((await resolveIds(profile, [id.trim()], where))[0]);
}
