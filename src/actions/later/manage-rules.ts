import { z } from "zod";
import { Failure } from "../../failure.ts";
import { parseQuery } from "../../mail/query/parse.ts";
import { and, not, termsOf } from "../../mail/query/query.ts";
import { type Account, accountNamed, accountsNamed, type Profile } from "../../messages/account.ts";
import { countOf } from "../../messages/changes/gate.ts";
import { findEmails } from "../../messages/find/find.ts";
import { planSearch } from "../../messages/find/plan.ts";
import { mailboxesOf, mailboxNamed } from "../../messages/mailboxes.ts";
import { writableKeywordOf } from "../../messages/tags.ts";
import { listLater } from "../../services/later/later.ts";
import { assertNewRule, effectOf, removeRule, ruleWithId } from "../../services/later/rules.ts";
import type { RuleDefinition } from "../../store/state/rules.ts";
import { defineAction } from "../action.ts";
import { flagNamed } from "../organise/set-email-flags.ts";
import { off, optional, query, words } from "../schema/inputs.ts";
import { count, fitted, isoDate, summary, summaryOf, text, texts, warnings } from "../schema/summary.ts";
import { reportRequest, requestResult } from "./request.ts";

const SAMPLE = 5;

const input = z.object({
  operation: z.enum(["list", "add", "remove"]),
  account: optional,
  query: query.optional(),
  destination_mailbox: optional,
  flags: words.optional(),
  tags: words.optional(),
  rule_id: optional,
  confirm: off,
});
type Args = z.output<typeof input>;

const invalid = (reason: string, next: string) => new Failure("invalid_argument", reason, next);

async function definitionOf(account: Account, args: Args): Promise<RuleDefinition> {
  const typed = args.query?.trim() ?? "";
  if (termsOf(parseQuery(typed)).length === 0)
    throw invalid("A rule needs a query", "Pass one, such as from:news@example.com");
  const {
    named,
    mailboxes: [only],
  } = await planSearch(account, parseQuery(typed));
  if (named && only?.kind === "store" && only.role !== "inbox")
    throw invalid(`A rule meets only new inbox mail, and none in ${only.name}`, "Leave out in:");
  const destination = args.destination_mailbox ? await mailboxNamed(account, args.destination_mailbox) : undefined;
  if (destination && ["inbox", "sent", "drafts"].includes(destination.role ?? "")) {
    throw invalid(`A rule cannot move mail to ${destination.name}`, "Name another mailbox, or only flags and tags");
  }
  const flags = [...new Set(args.flags?.flatMap((each) => each.split(",")).map(flagNamed))].sort();
  const tags = [...new Set(args.tags?.map((tag) => writableKeywordOf(account, tag.trim())))].sort();
  if (!destination && flags.length + tags.length === 0)
    throw invalid("The rule would do nothing", "Pass destination_mailbox, flags or tags");
  return { query: typed, destination: destination?.name, flags, tags };
}

async function preview(account: Account, definition: RuleDefinition) {
  const parsed = parseQuery(definition.query);
  const search = await planSearch(account, parsed);
  // One's own mail never reaches a rule.
  const written = (await mailboxesOf(account)).filter(({ role }) => role === "sent" || role === "drafts");
  const query = and(search.query, ...written.map(({ name }) => not({ kind: "mailbox", name })));
  const { emails, total, gaps } = await findEmails([{ ...search, query }], {
    order: "newest",
    offset: 0,
    limit: SAMPLE,
  });
  const sample = fitted(emails.map((email) => summaryOf(account, email)));
  const byAge = termsOf(parsed).some(({ kind }) => kind === "before");
  return {
    result: `No rule was added yet. It would ${effectOf(definition)}, and matches ${countOf(total)} of past mail, which it leaves alone. Repeat with confirm=true to add it.`,
    matched: total,
    sample: sample.emails,
    warnings: [
      ...(byAge ? ["A rule meets a message once, as it arrives, so it never sees one grow old."] : []),
      ...gaps,
      ...sample.warnings,
    ],
  };
}

async function list(profile: Profile, args: Args) {
  const accounts = await accountsNamed(profile, args.account);
  const later = await listLater(profile);
  const rules = later.rules.filter(
    (rule) => args.account === undefined || accounts.some(({ name }) => name === rule.account),
  );
  const held = profile.state.sends.held().filter(({ summary }) => summary.request === "rule");
  const stuck = profile.state.jobs.failing().filter(({ kind }) => kind === "arrival");
  return {
    result:
      rules.length > 0
        ? `${rules.length} rule${rules.length === 1 ? "" : "s"}. ${later.running}`
        : "There are no rules.",
    rules: rules.map(({ id, account, query, destination, flags, tags, created, filed }) => ({
      rule_id: id,
      account,
      query,
      destination_mailbox: destination,
      flags,
      tags,
      created: isoDate(created),
      filed,
    })),
    warnings: [
      ...held.map(({ id }) => `A new rule waits for the owner's approval as ${id}.`),
      ...(stuck[0] ? [`${countOf(stuck.length)} could not be filed yet: ${stuck[0].problem}`] : []),
    ],
  };
}

async function toRemove(profile: Profile, args: Args) {
  if (args.rule_id) return ruleWithId(profile, args.rule_id);
  const keys = (await accountsNamed(profile, args.account)).map(({ key }) => key);
  const [rule, ...more] = profile.state.rules
    .all()
    .filter(({ account, query }) => keys.includes(account) && query === args.query?.trim());
  if (rule && more.length === 0) return rule;
  throw invalid(rule ? "Several rules have this query" : "No rule was named", "Pass a rule_id from operation list");
}

export const manageRules = defineAction({
  name: "manage_rules",
  title: "Rules for new mail",
  description:
    "List, add or remove rules that move, flag or tag new inbox mail matching query. add previews on past mail unless confirm.",
  effect: "automates",
  input,
  output: z.object({
    ...requestResult,
    rule_id: text.optional(),
    rules: z
      .array(
        z.object({
          rule_id: text,
          account: text,
          query: text,
          destination_mailbox: text.optional(),
          flags: texts,
          tags: texts,
          created: text,
          filed: count,
        }),
      )
      .optional(),
    matched: count.optional(),
    sample: z.array(summary).optional(),
    warnings,
  }),
  example: { operation: "add", query: "from:receipts@example.com", destination_mailbox: "@archive", flags: ["read"] },
  async run(args, { profile, addRule }) {
    if (args.operation === "list") return list(profile, args);
    if (args.operation === "remove")
      return { result: await removeRule(profile, await toRemove(profile, args)), warnings: [] };
    const account = await accountNamed(profile, args.account);
    const definition = await definitionOf(account, args);
    assertNewRule(profile, account, definition);
    if (!args.confirm) return preview(account, definition);
    const done = reportRequest(await addRule(account, definition));
    return { ...done, rule_id: done.undo_id };
  },
});
