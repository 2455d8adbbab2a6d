export const STATE_MIGRATIONS = [
  `
  CREATE TABLE ids (
    email_id TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL,
    -- Where it was last seen, and whether it was still there at the last look.
    mailbox TEXT NOT NULL,
    key TEXT NOT NULL,
    present INTEGER NOT NULL,
    -- How to know it again elsewhere.
    identity TEXT,
    fingerprint TEXT NOT NULL,
    digest TEXT,
    message_id TEXT,
    date INTEGER NOT NULL,
    received INTEGER NOT NULL,
    draft INTEGER NOT NULL
  );
  CREATE UNIQUE INDEX ids_place ON ids (account, mailbox, key) WHERE present = 1;
  CREATE INDEX ids_fingerprint ON ids (fingerprint);
  CREATE INDEX ids_identity ON ids (identity) WHERE identity IS NOT NULL;

  -- An id that a sync gave to a message in the moment between our moving it and recording the move.
  CREATE TABLE aliases (alias TEXT PRIMARY KEY, email_id TEXT NOT NULL) WITHOUT ROWID;

  CREATE TABLE sends (
    id TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    status TEXT NOT NULL,
    created INTEGER NOT NULL,
    started INTEGER,
    -- While it is under way, the owner's last sign of life; afterwards, when it ended.
    updated INTEGER NOT NULL,
    owner INTEGER,
    token TEXT,
    summary TEXT NOT NULL,
    delivery TEXT,
    -- The exact message, kept only while it is held.
    held BLOB
  );
  CREATE INDEX sends_fingerprint ON sends (fingerprint);
  CREATE INDEX sends_started ON sends (account, started);
  CREATE INDEX sends_open ON sends (status) WHERE status IN ('held', 'sending');

  CREATE TABLE changes (
    id TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL,
    created INTEGER NOT NULL,
    operation TEXT NOT NULL,
    result TEXT,
    changed INTEGER,
    undoes TEXT,
    undone_by TEXT
  );
  CREATE TABLE change_items (
    change_id TEXT NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
    email_id TEXT NOT NULL,
    step TEXT NOT NULL,
    PRIMARY KEY (change_id, email_id)
  ) WITHOUT ROWID;

  CREATE TABLE previews (request TEXT PRIMARY KEY, created INTEGER NOT NULL, email_ids TEXT NOT NULL);
  `,
];
