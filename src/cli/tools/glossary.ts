const ID = "An id from a listing";
const DATE = "A date, with or without a time";

/** Words for the arguments that the schemas leave unexplained, since there each byte costs the model context. */
export const GLOSSARY: Record<string, string> = {
  account: "The account's name or address",
  "email-id": ID,
  "email-ids": "Ids from a listing",
  "draft-id": ID,
  "reply-to-message-id": "The id of the message to answer",
  mailbox: "A path, or a role such as @sent",
  "destination-mailbox": "A path, or a role such as @archive",
  "source-mailbox": "Where the mail is now; an email_id needs none",
  since: DATE,
  before: DATE,
  cursor: "The last result's next_cursor, for the next page",
  seen: "Only read mail; --no-seen for unread",
  flagged: "Only flagged mail; --no-flagged for the rest",
  answered: "Only answered mail; --no-answered for the rest",
  "has-attachment": "Only mail with files",
  "from-address": "Part of the sender's name or address",
  "to-address": "Part of a recipient's name or address",
  "mark-as-read": "Also mark them as read",
  "include-headers": "Also show every header",
  from: "Another of the account's own addresses",
  confirm: "Do it, instead of only showing what would happen",
  preview: "Only show what would be sent",
  "reply-all": "Also write to the other recipients",
  "save-as-draft": "Leave it in Drafts instead of sending",
  "as-attachment": "Attach the original untouched",
  "send-again": "Send it even though the same message has just left",
  permanent: "Erase mail that is already in Trash",
};
