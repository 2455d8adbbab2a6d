import { z } from "zod";
import { type Action, defineAction } from "../../actions/action.ts";
import { moveEmails } from "../../actions/organise/move-emails.ts";
import { selectionResult } from "../../actions/organise/selection.ts";
import { flagNamed, setEmailFlags } from "../../actions/organise/set-email-flags.ts";
import { ids, line, optional, words } from "../../actions/schema/inputs.ts";
import { maybeText, text, texts, warnings } from "../../actions/schema/summary.ts";
import { reportSaved, saveChecked, savedAsDraft } from "../../actions/write/composing.ts";
import { composeMessage, newMessage } from "../../actions/write/new-message.ts";
import { LIMITS } from "../../limits.ts";
import { DRAFT, isTag, SEEN } from "../../mail/email.ts";
import { accountNamed, accountsNamed } from "../../messages/account.ts";
import { saveDraft as save } from "../../messages/changes/drafts.ts";
import { mailboxNamed } from "../../messages/mailboxes.ts";
import { writableKeywordOf } from "../../messages/tags.ts";
import { toOutgoing } from "../../services/outgoing.ts";
import { through } from "../through.ts";

const ofAccount = { effect: "reads", input: z.object({ account_name: optional }), example: {} } as const;

const listAvailableAccounts = defineAction({
  name: "list_available_accounts",
  title: "List accounts",
  description: "Like list_accounts.",
  effect: "reads",
  input: z.object({}),
  output: z.object({
    result: z.array(
      z.object({
        account_name: text,
        account_type: text,
        description: text,
        email_address: maybeText,
        can_receive: z.boolean(),
        can_send: z.boolean(),
      }),
    ),
  }),
  example: {},
  run: async (_, { profile }) => ({
    result: (await profile.accounts()).map(({ name, description, address, canSend }) => ({
      account_name: name,
      account_type: "email",
      description,
      email_address: address || null,
      can_receive: true,
      can_send: canSend,
    })),
  }),
});

const listEmailTags = defineAction({
  ...ofAccount,
  name: "list_email_tags",
  title: "List tags",
  description: "The tags that the config names for an account.",
  output: z.object({
    result: z.array(z.object({ name: text, keyword: text, description: text, writable: z.boolean() })),
  }),
  run: async (args, { profile }) => ({ result: (await accountNamed(profile, args.account_name)).tags }),
});

function listAllowed(kind: "recipients" | "senders", key: "allowedRecipients" | "allowedSenders"): Action {
  return defineAction({
    ...ofAccount,
    name: `list_allowed_${kind}`,
    title: `List allowed ${kind}`,
    description: `The patterns in allowed_${kind}. restricted is false where anyone is allowed.`,
    output: z.object({ result: texts, restricted: z.boolean() }),
    async run(args, { profile }) {
      const lists = (await accountsNamed(profile, args.account_name)).map((account) => account[key]);
      const result = [...new Set(lists.flatMap((list) => list ?? []))];
      return { result, restricted: kind === "senders" ? result.length > 0 : lists.some((list) => list !== null) };
    },
  });
}

const saving = {
  effect: "adds",
  output: z.object({ result: text, ...savedAsDraft, warnings }),
  example: { recipients: ["maria@example.com"], subject: "Lunch", body: "Are you free on Friday?" },
} satisfies { effect: "adds"; output: unknown; example: unknown };

const saveDraft = defineAction({
  ...saving,
  name: "save_draft",
  title: "Save a draft",
  description: "Like create_draft, with send_email's arguments. Never sends.",
  input: newMessage,
  async run(args, context) {
    const written = await composeMessage(context, args);
    return reportSaved(written.draft, await saveChecked(context, written));
  },
});

const saveToMailbox = defineAction({
  ...saving,
  name: "save_to_mailbox",
  title: "Save a message in a mailbox",
  description: "save_draft into any mailbox, with any flags. Never sends.",
  input: newMessage.extend({ mailbox: line.default("Drafts"), flags: words.optional() }),
  async run(args, context) {
    const written = await composeMessage(context, args);
    const { account, draft } = written;
    const flags = args.flags?.map((flag) => (isTag(flag) ? writableKeywordOf(account, flag) : flagNamed(flag))) ?? [
      DRAFT,
      SEEN,
    ];
    const [message, mailbox] = [await toOutgoing(draft), await mailboxNamed(account, args.mailbox)];
    return reportSaved(draft, await saveChecked(context, written, () => save(account, message, { mailbox, flags })));
  },
});

const onMessages = {
  input: z.object({ account_name: optional, email_ids: ids(LIMITS.idsPerChange), mailbox: line.default("INBOX") }),
  output: selectionResult,
  example: { email_ids: ["m4k2x9c7q1vb"] },
};

const markEmailsAsRead = defineAction({
  ...onMessages,
  name: "mark_emails_as_read",
  title: "Mark as read",
  description: "set_email_flags with add and read.",
  effect: "marks",
  run: (args, context) =>
    through(setEmailFlags, selectionResult, { ...args, operation: "add", flags: [SEEN] }, context),
});

const archiveEmails = defineAction({
  ...onMessages,
  name: "archive_emails",
  title: "Archive",
  description: "move_emails to @archive.",
  effect: "rearranges",
  run: ({ mailbox, ...args }, context) =>
    through(
      moveEmails,
      selectionResult,
      { ...args, source_mailbox: mailbox, destination_mailbox: "@archive" },
      context,
    ),
});

export const MCP_EMAIL_SERVER: Action[] = [
  listAvailableAccounts,
  listEmailTags,
  listAllowed("recipients", "allowedRecipients"),
  listAllowed("senders", "allowedSenders"),
  saveToMailbox,
  saveDraft,
  markEmailsAsRead,
  archiveEmails,
];
