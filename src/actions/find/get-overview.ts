import { z } from "zod";
import { ownAddresses } from "../../accounts/naming.ts";
import { toFailure } from "../../failure.ts";
import { DAY_MS } from "../../limits.ts";
import { formatAddress } from "../../mail/address.ts";
import type { Entry } from "../../mail/triage/overview/mail.ts";
import type { Lists } from "../../mail/triage/overview/triage.ts";
import { ownSentences, shortened } from "../../mail/triage/wording/sentences.ts";
import { type Account, accountsNamed } from "../../messages/account.ts";
import { acrossAccounts } from "../../messages/offline/waiting.ts";
import { laterNews } from "../../services/later/news.ts";
import { checkpointAfter, isNewSince, readCheckpoint } from "../../services/overview/checkpoint.ts";
import { overviewOf } from "../../services/overview/overview.ts";
import { Pager } from "../../services/overview/pages.ts";
import { defineAction } from "../action.ts";
import { date, optional } from "../schema/inputs.ts";
import { briefInvitation, briefly } from "../schema/invitation.ts";
import { count, fitted, isoDate, maybeText, summary, summaryOf, text, warnings } from "../schema/summary.ts";
import { windowOf } from "../schema/window.ts";

const LOOK_BACK_MS = 14 * DAY_MS;
const BYTES_AN_ENTRY = 1_000;

const entry = summary.extend({ reason: text, asks: maybeText });
const short = (value: string) => windowOf(value, 0, 100).text;

function shown(name: keyof Lists, account: Account, { mail, reason, asks = null, promise, bounce }: Entry) {
  return {
    ...summaryOf(account, mail),
    kind: mail.kind,
    reason,
    asks,
    ...(name === "invitations" && mail.message.invitation && { invitation: briefly(mail.message.invitation) }),
    ...(promise && { promise }),
    ...(bounce?.sent && { sent_email_id: bounce.sent.emailId }),
  };
}

const line = z.object({
  email_id: text,
  from: text.optional(),
  to: text.optional(),
  subject: text,
  says: text,
  cautions: z.array(text).optional(),
});

function lineOf({ mail: { emailId, message, mine, cautions }, asks, promise }: Entry) {
  const opening = ownSentences(message.text, message.from?.name).slice(0, 4);
  return {
    email_id: emailId,
    [mine ? "to" : "from"]: short((mine ? message.to[0] : message.from)?.address ?? ""),
    subject: short(message.subject ?? ""),
    says: shortened(promise ?? asks ?? opening.map((each) => each.text).join(" "), 100),
    ...(cautions.length > 0 && { cautions }),
  };
}

type Later = Awaited<ReturnType<typeof laterNews>>;

/** What has come back from a snooze also leads the list that it stands in. */
function raisedIfBack(entry: Entry, later: Later): Entry {
  const back = later.returned.some(({ email }) => email.emailId === entry.mail.emailId);
  return back ? { ...entry, tier: "sure", weight: entry.weight + 50 } : entry;
}

/** Most people have none of these, so an empty list is left out. */
function shownLater(views: { account: Account; later: Later }[]) {
  const all = views.map(({ account, later }) => ({ account, ...later }));
  const unlessEmpty = <T>(rows: T[]) => (rows.length > 0 ? rows : undefined);
  const returned = all.flatMap(({ account, returned }) =>
    returned.map(({ email, reason }) => ({ ...summaryOf(account, email), reason, asks: null })),
  );
  return {
    returned: unlessEmpty(fitted(returned, Math.max(returned.length, 5) * BYTES_AN_ENTRY).emails),
    filed_by_rules: unlessEmpty(
      all.flatMap(({ account, rules }) =>
        rules.map(({ id, ...rest }) => ({ account: account.name, rule_id: id, ...rest })),
      ),
    ),
    still_writing: unlessEmpty(
      all.flatMap(({ account, lists }) =>
        lists.map(({ list, requested, messages }) => ({
          account: account.name,
          list: short(list),
          unsubscribed: isoDate(requested),
          messages,
        })),
      ),
    ),
  };
}

export const getOverview = defineAction({
  name: "get_overview",
  title: "What needs attention",
  description:
    "Start here for triage: mail needing a reply, bounces and notices needing action, open invitations, the user's promises and unanswered mail, other mail for you to judge, and bulk mail with a query a group. Looks back 14 days; pass checkpoint back for only what is new. Changes nothing.",
  effect: "reads",
  input: z.object({
    account: optional,
    since: date.optional(),
    limit: z.int().min(1).max(100).optional(),
    cursor: optional,
    checkpoint: optional,
  }),
  output: z.object({
    since: text,
    returned: z.array(entry).optional(),
    needs_reply: z.array(entry),
    attention: z.array(entry.extend({ sent_email_id: text.optional() })),
    invitations: z.array(entry.extend({ invitation: briefInvitation.optional() })),
    promised: z.array(entry.extend({ promise: text.optional() })),
    awaiting_reply: z.array(entry),
    suspect: z.array(entry),
    other: z.array(line),
    bulk: z.array(
      z.object({ account: text, name: text, list: maybeText, sender: maybeText, count, unread: count, query: text }),
    ),
    filed_by_rules: z.array(z.object({ account: text, rule_id: text, rule: text, filed: count })).optional(),
    still_writing: z.array(z.object({ account: text, list: text, unsubscribed: text, messages: count })).optional(),
    unread: count,
    unread_by_account: z.array(z.object({ account: text, unread: count })),
    next_cursor: maybeText,
    checkpoint: text,
    warnings,
  }),
  example: { since: "yesterday" },
  async run(args, { profile }) {
    const now = Date.now();
    const pager = new Pager(args.cursor, args.limit);
    const last = args.checkpoint === undefined ? undefined : readCheckpoint(args.checkpoint);
    const usual = Math.floor((now - LOOK_BACK_MS) / 60_000) * 60_000;
    const since =
      pager.since ?? args.since ?? (last ? Math.max(last.since, Math.min(usual, last.time - DAY_MS)) : usual);
    const period = { since, bulkSince: Math.max(since, last?.time ?? since), now };
    const accounts = await accountsNamed(profile, args.account);
    const own = (await profile.accounts()).flatMap(ownAddresses);
    const settled = await acrossAccounts(accounts, async (account) => ({
      ...(await overviewOf(account, period, own)),
      later: await laterNews(profile, account, since, last?.time),
    }));
    const views = settled.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
    const leading = args.cursor === undefined ? views : [];
    const notes = [...leading.flatMap(({ later }) => later.notes), ...views.flatMap((view) => view.warnings)];
    for (const [i, each] of settled.entries()) {
      if (each.status === "fulfilled") continue;
      if (views.length === 0) throw each.reason;
      notes.push(`Account ${accounts[i]?.name} is left out: ${toFailure(each.reason).message}`);
    }

    const pages = pager.entries((name) =>
      views
        .flatMap(({ account, lists, later }) => lists[name].map((each) => ({ ...raisedIfBack(each, later), account })))
        .filter((each) => !last || isNewSince(last, each)),
    );
    const list = (name: keyof Lists) => {
      const page = (pages.get(name) ?? []).map((each) => shown(name, each.account, each));
      const { emails, warnings } = fitted(page, Math.max(page.length, 5) * BYTES_AN_ENTRY);
      notes.push(...warnings);
      return emails;
    };
    const lists = {
      needs_reply: list("needs_reply"),
      attention: list("attention"),
      invitations: list("invitations"),
      promised: list("promised"),
      awaiting_reply: list("awaiting_reply"),
      suspect: list("suspect"),
    };
    const groups = views
      .flatMap(({ account, bulk }) => bulk.map((group) => ({ ...group, account })))
      .sort((a, b) => b.unread - a.unread || b.count - a.count);
    const bulk = pager.groups(groups).flatMap(({ account, list, count, unread, ...group }) => {
      const [query, sender] = [group.query(), group.sender()];
      const name = short(list ?? (sender?.name || sender?.address) ?? "");
      return query
        ? { account: account.name, name, list, sender: sender && short(formatAddress(sender)), count, unread, query }
        : [];
    });
    const { returned, ...counts } = shownLater(leading);
    const next = pager.next(since);
    const entries = views.flatMap((view) => Object.values(view.lists).flat());
    return {
      since: isoDate(since),
      returned,
      ...lists,
      other: (pages.get("other") ?? []).map(lineOf),
      bulk,
      ...counts,
      unread: views.reduce((sum, view) => sum + view.unread, 0),
      unread_by_account: views.map(({ account, unread }) => ({ account: account.name, unread })),
      next_cursor: next.cursor,
      checkpoint: checkpointAfter(entries, since, now, views.length === accounts.length),
      warnings: [...notes, ...next.warnings],
    };
  },
});
