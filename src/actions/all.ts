import type { Action } from "./action.ts";
import { createDraft } from "./tools/create-draft.ts";
import { deleteEmails } from "./tools/delete-emails.ts";
import { downloadAttachment } from "./tools/download-attachment.ts";
import { findContacts } from "./tools/find-contacts.ts";
import { forwardEmail } from "./tools/forward-email.ts";
import { getActivity } from "./tools/get-activity.ts";
import { getAttachmentContent } from "./tools/get-attachment-content.ts";
import { getEmailsContent } from "./tools/get-emails-content.ts";
import { getOverview } from "./tools/get-overview.ts";
import { getThread } from "./tools/get-thread.ts";
import { listAccounts } from "./tools/list-accounts.ts";
import { listEmailsMetadata } from "./tools/list-emails-metadata.ts";
import { listMailboxes } from "./tools/list-mailboxes.ts";
import { manageMailbox } from "./tools/manage-mailbox.ts";
import { moveEmails } from "./tools/move-emails.ts";
import { replyEmail } from "./tools/reply-email.ts";
import { searchEmails } from "./tools/search-emails.ts";
import { sendDraft } from "./tools/send-draft.ts";
import { sendEmail } from "./tools/send-email.ts";
import { setEmailFlags } from "./tools/set-email-flags.ts";
import { setEmailTags } from "./tools/set-email-tags.ts";
import { undo } from "./tools/undo.ts";
import { updateDraft } from "./tools/update-draft.ts";

export const ACTIONS: Action[] = [
  getOverview,
  searchEmails,
  listEmailsMetadata,
  getEmailsContent,
  getThread,
  getAttachmentContent,
  downloadAttachment,
  findContacts,
  replyEmail,
  createDraft,
  forwardEmail,
  sendEmail,
  updateDraft,
  sendDraft,
  moveEmails,
  deleteEmails,
  setEmailFlags,
  setEmailTags,
  manageMailbox,
  undo,
  getActivity,
  listAccounts,
  listMailboxes,
];
