import { groupBy } from "../../batches.ts";
import { toFailure } from "../../failure.ts";
import { formatAddress } from "../../mail/address.ts";
import { composeNew } from "../../mail/compose/compose.ts";
import { type IdentifiedMessage, senderOf } from "../../mail/email.ts";
import { type Unsubscribing, unsubscribingOf } from "../../mail/unsubscribe.ts";
import { type Account, authorOf, type Profile } from "../../messages/account.ts";
import { readHeaders } from "../../messages/read-whole.ts";
import { describeDelivery, wasAccepted } from "../outbox/delivery.ts";
import type { Carried, CarryOut, Request } from "../outbox/request.ts";
import { toOutgoing } from "../outgoing.ts";

/** One list in a batch. Its keys are a stored format. */
export interface List {
  /** The List-Id, or else the sender's address. */
  list: string;
  sender: string;
  /** The address of the account's that the list writes to. */
  from: string;
  way: Unsubscribing;
}

export interface ListOutcome {
  list: string;
  status: "requested" | "scheduled" | "failed" | "unknown";
  reason?: string;
  /** Cancels a mail that waits out `undo_send_seconds`. */
  undo_id?: string;
}

export const MOST_LISTS = 50;

export const listOf = (email: IdentifiedMessage): string => email.message.listId?.toLowerCase() ?? senderOf(email);

export const isAutomatic = ({ way }: List): boolean => way.method === "one-click" || way.method === "mailto";

/** The lists that these messages came by, the busiest first, each with what its newest message offers. */
export async function listsOf(account: Account, emails: IdentifiedMessage[]) {
  const groups = [...groupBy(emails, listOf)].sort(
    ([a, some], [b, more]) => more.length - some.length || a.localeCompare(b),
  );
  const lists: (List & { emails: IdentifiedMessage[] })[] = [];
  for (const [list, group] of groups.slice(0, MOST_LISTS)) {
    const newest = group.reduce((a, b) => (b.received > a.received ? b : a));
    const { message } = newest;
    lists.push({
      list,
      sender: message.from ? formatAddress(message.from) : "",
      from: account.canSend ? authorOf(account, undefined, message).from.address : "",
      way: unsubscribingOf(await readHeaders(account, newest), account.canSend),
      emails: group,
    });
  }
  return { lists, left: groups.length - lists.length };
}

export const mailOf = ({ to, subject, body }: Extract<Unsubscribing, { method: "mailto" }>): string =>
  `to ${to}, with the subject ${JSON.stringify(subject)} and the text ${JSON.stringify(body)}`;

export function unsubscribeRequest(account: Account, lists: List[]): Request {
  const how = ({ way, from }: List) =>
    way.method === "mailto"
      ? `a mail from ${from} ${mailOf(way)}`
      : `a one-click request to ${new URL(way.link ?? "").host}`;
  return {
    kind: "unsubscribe",
    question: `Unsubscribe from ${lists.length === 1 ? "this list" : `these ${lists.length} lists`}?`,
    verb: "Unsubscribe",
    lines: [`Account: ${account.name}`, ...lists.map((each) => `${each.sender || each.list}: ${how(each)}`)],
    plan: lists.map(({ list, sender, from, way }) => ({ list, sender, from, way })),
  };
}

type Send = Parameters<CarryOut>[2];

async function ask({ state }: Profile, account: Account, { list, way, from }: List, send: Send): Promise<ListOutcome> {
  if (way.method === "one-click") {
    await (await import("../../net/one-click.ts")).postOneClick(way.url);
    state.unsubscribes.record(account.key, list, Date.now());
  }
  if (way.method !== "mailto") return { list, status: "requested" };
  const author = { from: authorOf(account, from).from, signature: "" };
  const draft = composeNew(author, { to: [{ name: "", address: way.to }], subject: way.subject, text: way.body });
  const { delivery, failure } = await send({ message: await toOutgoing(draft), followUp: { unsubscribes: list } });
  if (failure) throw failure;
  if (wasAccepted(delivery)) return { list, status: "requested" };
  if (delivery.status === "scheduled") return { list, status: "scheduled", undo_id: delivery.undo_id };
  return { list, status: "unknown", reason: describeDelivery(delivery) };
}

/** Asks each list once. Whether it obeys shows only in whether it writes again. */
export async function unsubscribe(
  profile: Profile,
  account: Account,
  lists: List[],
  send: Send,
  mayGoOn: () => void,
): Promise<Carried> {
  const outcomes: ListOutcome[] = [];
  for (const each of lists) {
    try {
      mayGoOn();
      outcomes.push(await ask(profile, account, each, send));
    } catch (error) {
      outcomes.push({ list: each.list, status: "failed", reason: toFailure(error).reason });
    }
  }
  return { result: describe(outcomes), details: outcomes };
}

function describe(outcomes: ListOutcome[]): string {
  const [requested, scheduled] = ["requested", "scheduled"].map((wanted) =>
    outcomes.flatMap(({ list, status }) => (status === wanted ? list : [])).join(", "),
  );
  return [
    requested && `Unsubscribing was requested from ${requested}; a list may take two days to stop.`,
    scheduled && `The mail to ${scheduled} leaves when undo_send_seconds are over.`,
    !requested && !scheduled && "Nothing was requested.",
    ...outcomes.map(({ list, status, reason }) => reason && `${list}: ${status} (${reason}).`),
  ]
    .filter(Boolean)
    .join(" ");
}

/** The lists among these messages that have written since they were asked to stop. */
export function writingAgain({ state }: Profile, account: Account, emails: IdentifiedMessage[]) {
  const asked = state.unsubscribes.of(account.key);
  const since = emails.filter((email) => email.received > (asked.get(listOf(email)) ?? Number.POSITIVE_INFINITY));
  return [...groupBy(since, listOf)].map(([list, mail]) => ({
    list,
    requested: asked.get(list) ?? 0,
    messages: mail.length,
  }));
}
