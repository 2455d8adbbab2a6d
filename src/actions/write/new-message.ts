import { z } from "zod";
import { Failure } from "../../failure.ts";
import { writingAccount } from "../../services/writing/sender.ts";
import { type Written, writeNew } from "../../services/writing/write.ts";
import type { Context } from "../action.ts";
import { addresses, body, copies, off, optional, paths, subject } from "../schema/inputs.ts";
import { content, filesFor } from "./content.ts";

export const newMessage = z.object({
  account: optional,
  recipients: addresses,
  subject,
  body,
  ...copies,
  html: off.describe("body is HTML"),
  attachments: paths,
  in_reply_to: optional.describe("RFC Message-ID"),
  references: z.string().max(50_000).optional(),
  reply_to: optional.describe("Address for answers"),
  from: optional,
  ...content,
});

function messageIdsIn(name: string, text = ""): string[] {
  return (text.match(/<[^<>]*>|[^\s,<>]+/g) ?? []).map((typed) => {
    if (/^(<[!-~]+>|[!-~]+@[!-~]+)$/.test(typed)) return `<${typed.replace(/^<|>$/g, "")}>`;
    throw new Failure(
      "invalid_argument",
      `${name} holds ${JSON.stringify(typed.slice(0, 100))}, which is no Message-ID`,
      "Pass a message_id, or use reply_email",
    );
  });
}

export async function composeMessage(context: Context, args: z.output<typeof newMessage>): Promise<Written> {
  const account = await writingAccount(context.profile, args);
  const [inReplyTo] = messageIdsIn("in_reply_to", args.in_reply_to);
  return writeNew(account, {
    ...args,
    to: args.recipients,
    replyTo: addresses.parse(args.reply_to ? [args.reply_to] : []),
    body: args.html ? undefined : args.body,
    html: args.html ? args.body : undefined,
    inReplyTo,
    references: messageIdsIn("references", args.references),
    attachments: await filesFor(context, args),
  });
}
