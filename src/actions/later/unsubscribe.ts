import { z } from "zod";
import { chooseOne } from "../../accounts/naming.ts";
import { Failure } from "../../failure.ts";
import type { IdentifiedMessage } from "../../mail/email.ts";
import { parseQuery } from "../../mail/query/parse.ts";
import { type Account, accountNamed, type Profile } from "../../messages/account.ts";
import { findEmails } from "../../messages/find/find.ts";
import { planSearch } from "../../messages/find/plan.ts";
import { handlesOf } from "../../messages/ids/handle.ts";
import { resolveIds } from "../../messages/ids/resolve.ts";
import { isOutage, readEmails } from "../../messages/read.ts";
import {
  isAutomatic,
  type ListOutcome,
  listsOf,
  MOST_LISTS,
  mailOf,
  unsubscribeRequest,
  writingAgain,
} from "../../services/later/unsubscribe.ts";
import { assertMayRequest } from "../../services/outbox/policy.ts";
import { defineAction } from "../action.ts";
import { notOneSelection, selection } from "../organise/selection.ts";
import { count, isoDate, text, warnings } from "../schema/summary.ts";
import { reportRequest, requestResult } from "./request.ts";

const MOST_MESSAGES = 2_000;

type Args = z.output<z.ZodObject<typeof selection>>;

interface Selected {
  account: Account;
  emails: IdentifiedMessage[];
  warnings: string[];
}

async function read(account: Account, emailIds: string[]): Promise<Selected> {
  const outcomes = await readEmails(account, handlesOf(account, emailIds), "headers");
  const failures = outcomes.flatMap((outcome) => (outcome.ok ? [] : [outcome.failure]));
  const outage = failures.find(isOutage);
  if (outage) throw outage;
  return {
    account,
    emails: outcomes.flatMap((outcome) => (outcome.ok ? [outcome.value] : [])),
    warnings: failures.slice(0, 5).map(({ reason }) => reason),
  };
}

async function byIds(profile: Profile, typed: string[], args: Args): Promise<Selected> {
  const outcomes = await resolveIds(profile, typed, { account: args.account, changing: true });
  const handles = outcomes.map((outcome) => {
    if (outcome.ok) return outcome.value;
    throw outcome.failure;
  });
  const accounts = [...new Set(handles.map(({ account }) => account))];
  if (!accounts[0] || accounts.length > 1)
    throw chooseOne("The ids are from several accounts, and a batch is for one", accounts);
  return read(
    accounts[0],
    handles.map(({ emailId }) => emailId),
  );
}

async function byQuery(profile: Profile, typed: string, args: Args): Promise<Selected> {
  const account = await accountNamed(profile, args.account);
  const { previews } = profile.state;
  const key = JSON.stringify([account.key, typed.trim(), "unsubscribe"]);
  if (args.confirm) {
    assertMayRequest(account, { kind: "unsubscribe" });
    // Not used up, since the call comes again with the person's answer.
    const previewed = previews.get(key);
    if (previewed) return read(account, previewed);
    throw new Failure(
      "preview_required",
      "This call has not been previewed in the last ten minutes",
      "Make the same call without confirm, check the lists, then confirm",
    );
  }
  const search = await planSearch(account, parseQuery(typed));
  const { emails, total, gaps } = await findEmails(
    [search],
    { order: "newest", offset: 0, limit: MOST_MESSAGES },
    "headers",
  );
  previews.save(
    key,
    emails.map(({ emailId }) => emailId),
  );
  return {
    account,
    emails,
    warnings: [
      ...gaps,
      ...(total > emails.length ? [`Only the newest ${emails.length} of ${total} messages were looked at.`] : []),
    ],
  };
}

function selected(profile: Profile, args: Args): Promise<Selected> {
  if (args.email_ids && args.query === undefined) return byIds(profile, args.email_ids, args);
  if (args.query?.trim() && !args.email_ids) return byQuery(profile, args.query, args);
  throw notOneSelection(args);
}

export const unsubscribe = defineAction({
  name: "unsubscribe",
  title: "Unsubscribe from lists",
  description:
    "Ask the lists behind these messages to stop. Previews one line a list unless confirm. Counts as sending.",
  effect: "sends",
  input: z.object({ ...selection, query: selection.query.unwrap().optional() }),
  output: z.object({
    ...requestResult,
    lists: z.array(
      z.object({
        list: text,
        sender: text,
        messages: count,
        method: z.enum(["one-click", "mailto", "link", "none"]),
        /** The mail that would go, since a stranger chose its recipient and its words. */
        mail: text.optional(),
        /** For the owner to open, where nothing else is left. */
        link: text.optional(),
        status: z.enum(["requested", "failed", "unknown", "held", "scheduled"]).optional(),
        reason: text.optional(),
        undo_id: text.optional(),
        requested_before: text.optional(),
        messages_since: count.optional(),
      }),
    ),
    warnings,
  }),
  example: { query: "is:bulk is:unread newer_than:30d" },
  async run(args, { profile, outbox, call }) {
    const { account, emails, warnings } = await selected(profile, args);
    const { lists, left } = await listsOf(account, emails);
    if (left > 0) warnings.push(`A batch takes the ${MOST_LISTS} busiest lists; ${left} more were left out.`);
    const asked = profile.state.unsubscribes.of(account.key);
    const again = new Map(writingAgain(profile, account, emails).map(({ list, messages }) => [list, messages]));
    // Asking twice only tells a list again that the address is alive.
    const batch = lists.filter((each) => isAutomatic(each) && (!asked.has(each.list) || again.has(each.list)));
    const dispatched =
      args.confirm && batch.length > 0
        ? await outbox.request(account, unsubscribeRequest(account, batch), call)
        : undefined;
    const outcomes = (dispatched?.details ?? []) as ListOutcome[];
    const rows = lists.map((each) => {
      const { list, sender, way } = each;
      const held =
        dispatched?.delivery.status === "held" && batch.includes(each) ? { status: "held" as const } : undefined;
      const outcome = outcomes.find((one) => one.list === list) ?? held;
      const before = asked.get(list);
      const forPerson =
        way.method === "link" || outcome?.status === "failed" || account.mode === "draft" || account.mode === "read";
      return {
        list,
        sender,
        messages: each.emails.length,
        method: way.method,
        mail: way.method === "mailto" ? mailOf(way) : undefined,
        link: forPerson ? way.link : undefined,
        ...outcome,
        ...(before && { requested_before: isoDate(before), messages_since: again.get(list) ?? 0 }),
      };
    });
    const advice = [
      rows.some(({ link }) => link) ? " Give the owner each link to open; do not open it yourself." : "",
      rows.some(({ method }) => method === "none")
        ? " Mail with the method none offers no way to unsubscribe; a rule can file it."
        : "",
    ].join("");
    const next =
      batch.length > 0
        ? `Repeat with confirm=true to ask ${batch.length} of ${lists.length} to stop.`
        : `${lists.length > 0 ? "None of these lists is left to be asked from here" : "No message matches"}.`;
    const done = dispatched ? reportRequest(dispatched) : { result: `Nothing was requested. ${next}`, warnings: [] };
    return { ...done, result: done.result + advice, lists: rows, warnings: [...warnings, ...done.warnings] };
  },
});
