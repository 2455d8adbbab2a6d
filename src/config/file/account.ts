import type { RoleOverrides } from "../../mail/mailbox.ts";
import type { AccountConfig, Tag } from "../config.ts";
import { accountKey } from "../key.ts";
import { ACCOUNT, BY_TYPE, MAILBOXES, TAG } from "./schema.ts";
import { readSource } from "./source.ts";
import type { Table } from "./table.ts";
import { isAddress } from "./values.ts";

/** The settings outside an account that bear on it, wherever the account is defined. */
export interface Inherited {
  max_sends_per_hour?: number;
  index_attachments?: boolean;
  allow_attachment_content?: boolean;
}

export function readAccount(name: string, table: Table, inherited: Inherited = {}): AccountConfig {
  const type = table.get("type", ACCOUNT.shape.type);
  const settings = table.only(ACCOUNT, BY_TYPE[type]).read(ACCOUNT);
  const address = settings.address?.address ?? "";
  const source = readSource(type, table, name, address);
  return {
    name,
    key: accountKey(name, source, address),
    source,
    address: address || (source.type === "imap" && isAddress(source.imap.user) ? source.imap.user : ""),
    displayName: settings.name ?? settings.address?.name ?? "",
    description: settings.description,
    aliases: settings.aliases,
    signature: settings.signature.trimEnd(),
    signatureHtml: settings.signature_html && table.resolve(settings.signature_html),
    format: settings.format,
    takesMime: source.type !== "apple-mail" || Boolean(source.imap && source.smtp),
    mode: settings.mode,
    allowPermanentDelete: settings.allow_permanent_delete,
    index: settings.index,
    // A snippet would show what the config keeps from the model.
    indexAttachments:
      inherited.allow_attachment_content !== false &&
      (settings.index_attachments ?? inherited.index_attachments ?? true),
    allowedRecipients: settings.allowed_recipients ?? null,
    allowedSenders: settings.allowed_senders,
    mailboxes: readMailboxes(table.table("mailboxes")),
    tags: readTags(table),
    saveToSent: settings.save_to_sent,
    maxSendsPerHour: settings.max_sends_per_hour ?? inherited.max_sends_per_hour ?? 100,
    undoSendMs: settings.undo_send_seconds * 1000,
    timeoutMs: settings.timeout_seconds * 1000,
  };
}

function readMailboxes(table: Table | undefined): RoleOverrides {
  const names = table?.only(MAILBOXES).read(MAILBOXES) ?? {};
  return Object.fromEntries(Object.entries(names).filter(([, name]) => name));
}

export function readTags(account: Table): Tag[] {
  const tags = account.tables("tags").map((table) => {
    const tag = table.only(TAG).read(TAG);
    return { ...tag, keyword: tag.keyword ?? tag.name };
  });
  if (new Set(tags.map((tag) => tag.name.toLowerCase())).size < tags.length) {
    throw account.failure("tags", "has two tags of one name", "Rename or remove one");
  }
  return tags;
}
