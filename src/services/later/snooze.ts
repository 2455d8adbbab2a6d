import type { Outcome } from "../../backends/backend.ts";
import { Failure, isFailure, toFailure } from "../../failure.ts";
import { formatAddress } from "../../mail/address.ts";
import type { IdentifiedMessage, Placement } from "../../mail/email.ts";
import { timeWithZone } from "../../mail/time/future.ts";
import type { Account, Profile } from "../../messages/account.ts";
import type { Item, Work } from "../../messages/changes/gate.ts";
import { syncWarnings } from "../../messages/changes/mailbox.ts";
import { applyMoves, moveStep } from "../../messages/changes/move.ts";
import { isUnsure, type Writer } from "../../messages/changes/writer.ts";
import { handlesOf } from "../../messages/ids/handle.ts";
import { findMailbox, mailboxNamed } from "../../messages/mailboxes.ts";
import { readEmails } from "../../messages/read.ts";
import type { MoveStep } from "../../store/state/changes.ts";
import type { Snooze } from "../../store/state/snoozes.ts";
import { inTurn } from "../jobs.ts";

/** The second is for a provider that keeps the first for a snooze of its own. */
const NAMES = ["Snoozed", "Snoozed mail"] as const;

/** `request` is the time as it was typed, so that "in 2 hours" confirms its own preview. */
interface When {
  until: number;
  request: string;
}

type Place = Pick<Snooze, "origin" | "mailbox">;

/** Writes down what is to come back, and its job. This precedes the move, so that no crash can strand a message. */
function note(
  profile: Profile,
  account: Account,
  changeId: string,
  until: number,
  mail: (Place & { emailId: string; email?: IdentifiedMessage })[],
): Snooze[] {
  const { state } = profile;
  const snoozes = mail.map(({ email, ...place }): Snooze => {
    const { subject, from } = email?.message ?? {};
    return {
      ...place,
      account: account.key,
      changeId,
      until,
      status: "waiting",
      subject: subject ?? "",
      sender: from ? formatAddress(from) : "",
    };
  });
  state.transaction(() => {
    state.snoozes.save(snoozes);
    state.jobs.add({ kind: "wake", id: changeId }, account.key, until);
  });
  return snoozes;
}

async function headersOf(account: Account, items: Item<object>[]): Promise<(IdentifiedMessage | undefined)[]> {
  const handles = handlesOf(
    account,
    items.map(({ emailId }) => emailId),
  );
  const read = await readEmails(account, handles, "headers").catch(() => []);
  return read.map((outcome) => (outcome.ok ? outcome.value : undefined));
}

async function findSnoozed(account: Account): Promise<string | undefined> {
  for (const name of NAMES) {
    const found = await findMailbox(account, name);
    if (found && !found.flags.some((flag) => /^\\snoozed$/i.test(flag))) return found.name;
  }
  return undefined;
}

async function snoozedMailbox(account: Account, writer: Writer): Promise<string> {
  let refusal: unknown;
  for (const name of NAMES) {
    const found = await findSnoozed(account);
    if (found) return found;
    // Another process may be creating it too.
    await writer.createMailbox(name).catch((error) => {
      if (isFailure(error, "timeout", "connection_failed")) throw error;
      refusal ??= error;
    });
  }
  return (await findSnoozed(account)) ?? Promise.reject(refusal);
}

/** Moves mail to the Snoozed mailbox until a time. Mail that is there already only gets the new time. */
export async function snoozing(
  profile: Profile,
  account: Account,
  source: string,
  { until, request }: When,
): Promise<Work<MoveStep>> {
  const { snoozes } = profile.state;
  const inbox = (await mailboxNamed(account, "@inbox")).name;
  const existing = await findSnoozed(account);
  let to = existing ?? NAMES[0];

  async function move(writer: Writer, items: Item<MoveStep>[], changeId: string): Promise<Outcome<unknown>[]> {
    to = await snoozedMailbox(account, writer);
    const emails = await headersOf(account, items);
    const isThere = ({ step }: Item<MoveStep>) => step.from === to;
    const originOf = (item: Item<MoveStep>) =>
      isThere(item) ? (snoozes.get(item.emailId)?.origin ?? inbox) : item.step.from;
    const mail = items.map((item, i) => ({
      emailId: item.emailId,
      email: emails[i],
      origin: originOf(item),
      mailbox: to,
    }));
    const noted = note(profile, account, changeId, until, mail);
    const moving = items.filter((item) => !isThere(item));
    const moved = await applyMoves(
      writer,
      moving.map((item) => ({ ...item, step: { ...item.step, to } })),
    );
    const byId = new Map(moving.map(({ emailId }, i) => [emailId, moved[i]]));
    const outcomes = items.map(({ emailId }) => byId.get(emailId) ?? { ok: true as const, value: null });
    const stayed = (outcome?: Outcome<unknown>) => outcome?.ok === false && !isUnsure(outcome.failure);
    snoozes.mark(
      noted.filter((_, i) => stayed(outcomes[i])),
      null,
    );
    return outcomes;
  }

  return {
    operation: { kind: "move", later: "snooze" },
    request: `snooze until ${request}`,
    warnings: new Set(existing ? [] : await syncWarnings(account, to)),
    plan(placement: Placement) {
      const from = [source, to].find((name) => placement.mailboxes.includes(name));
      return moveStep(placement, from ?? placement.mailboxes[0] ?? placement.ref.mailbox, to);
    },
    apply: (writer, items, changeId) =>
      inTurn(profile, { kind: "wake", account: account.key }, () => move(writer, items, changeId)).catch((error) =>
        items.map(() => ({ ok: false as const, failure: toFailure(error) })),
      ),
    describe: (count) => `Snoozed ${count} until ${timeWithZone(until)}`,
  };
}

/** Leaves sent mail where it is, and brings it up at a time if nobody has replied by then. */
export async function reminding(profile: Profile, account: Account, { until, request }: When): Promise<Work<object>> {
  const sent = (await mailboxNamed(account, "@sent")).name;
  const notSent = new Failure(
    "invalid_argument",
    `if_unanswered is for mail in ${sent}`,
    "Leave it out to snooze other mail",
  );
  return {
    operation: { kind: "reminder", later: "snooze" },
    request: `remind at ${request}`,
    plan: ({ mailboxes }) => (mailboxes.includes(sent) ? {} : notSent),
    async apply(_, items, changeId) {
      const emails = await headersOf(account, items);
      const mail = items.map(({ emailId }, i) => ({ emailId, email: emails[i], origin: sent, mailbox: null }));
      await inTurn(profile, { kind: "wake", account: account.key }, async () =>
        note(profile, account, changeId, until, mail),
      );
      return items.map(() => ({ ok: true, value: null }));
    },
    describe: (count) => `Set a reminder on ${count} for ${timeWithZone(until)}, unless someone replies`,
  };
}
