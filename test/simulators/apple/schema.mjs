// The part of Mail's Envelope Index that holds envelopes, with the indexes that Mail has on it (none on date_sent).

/** `old` is the schema expected of macOS 13 to 15: no Message-ID header, no labels and no summaries. */
export function schema(old) {
  const key = "ROWID INTEGER PRIMARY KEY AUTOINCREMENT";
  const zero = "INTEGER NOT NULL DEFAULT 0";
  const recent = `
    ALTER TABLE message_global_data ADD COLUMN message_id_header TEXT;
    CREATE TABLE summaries (${key}, summary TEXT COLLATE RTRIM NOT NULL UNIQUE);
    CREATE TABLE labels (message_id INTEGER, mailbox_id INTEGER, PRIMARY KEY (message_id, mailbox_id)) WITHOUT ROWID;
    CREATE INDEX labels_mailbox ON labels (mailbox_id);`;
  return `
    CREATE TABLE addresses (${key}, address TEXT COLLATE NOCASE NOT NULL, comment TEXT NOT NULL, UNIQUE (address, comment));
    CREATE TABLE subjects (${key}, subject TEXT COLLATE RTRIM NOT NULL UNIQUE);
    CREATE TABLE mailboxes (${key}, url TEXT NOT NULL UNIQUE, total_count ${zero}, unread_count ${zero}, source INTEGER);
    CREATE TABLE message_global_data (${key}, message_id INTEGER UNIQUE);
    CREATE TABLE attachments (${key}, message INTEGER NOT NULL, attachment_id TEXT, name TEXT, UNIQUE (message, attachment_id));
    CREATE TABLE recipients (ROWID INTEGER PRIMARY KEY, message INTEGER NOT NULL, address INTEGER NOT NULL,
      type INTEGER, position INTEGER, UNIQUE (message, type, position));
    CREATE TABLE messages (${key}, message_id ${zero}, global_message_id INTEGER NOT NULL, remote_id INTEGER,
      sender INTEGER, subject_prefix TEXT, subject INTEGER NOT NULL, summary INTEGER, date_sent INTEGER,
      date_received INTEGER, mailbox INTEGER NOT NULL, flags ${zero}, read ${zero}, flagged ${zero}, deleted ${zero},
      size ${zero}, conversation_id ${zero}, flag_color INTEGER);
    CREATE INDEX messages_deleted ON messages (deleted);
    CREATE INDEX messages_deleted_received ON messages (deleted, date_received);
    CREATE INDEX messages_deleted_mailbox ON messages (deleted, mailbox);
    CREATE INDEX messages_mailbox_received ON messages (mailbox, date_received);
    CREATE INDEX messages_hash ON messages (message_id, mailbox);
    CREATE INDEX messages_global ON messages (global_message_id, mailbox);
    CREATE INDEX messages_flagged ON messages (flagged);
    CREATE INDEX messages_sender ON messages (sender);
    CREATE INDEX messages_subject ON messages (subject);
    CREATE INDEX recipients_address ON recipients (address);
    ${old ? "" : recent}`;
}
