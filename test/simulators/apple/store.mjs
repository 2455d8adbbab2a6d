// Writes what Mail keeps on disk: the Envelope Index, in WAL mode, and the tree of .emlx files.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { detach, emlx } from "./emlx.mjs";
import { schema } from "./schema.mjs";
import { openSqlite } from "./sqlite.mjs";

const STORE_UUID = "5E1F0C52-7A1B-4C3D-9E8F-0A1B2C3D4E5F";

const hash = (text) => createHash("sha256").update(text).digest().readBigInt64BE();

function flagBits({ read, deleted, answered, flagged, draft, color }) {
  const bit = (on, position) => BigInt(on ? 1 : 0) << position;
  const unknownAttachmentCount = 63n << 10n;
  const low = bit(read, 0n) | bit(deleted, 1n) | bit(answered, 2n) | bit(flagged, 4n) | bit(draft, 6n);
  return low | unknownAttachmentCount | bit(true, 33n) | (BigInt(color ?? 0) << 39n) | bit(true, 60n);
}

export class Store {
  /** `path` is the folder that holds V10. */
  constructor(path, { old = false } = {}) {
    this.root = join(path, "V10");
    this.old = old;
    const file = join(this.root, "MailData", "Envelope Index");
    const fresh = !existsSync(file);
    mkdirSync(dirname(file), { recursive: true });
    this.db = openSqlite(file);
    if (fresh) this.db.exec(`PRAGMA journal_mode = WAL; ${schema(old)}`);
  }

  transaction(work) {
    this.db.exec("BEGIN IMMEDIATE");
    work();
    this.db.exec("COMMIT");
  }

  /** File names are in decomposed Unicode, as on a Mac. */
  folderOf({ account, path }) {
    return join(this.root, account, ...path.map((name) => `${name.normalize("NFD")}.mbox`));
  }

  dataOf(mailbox, id) {
    const shard = id < 1000 ? [] : [...String(Math.floor(id / 1000))].reverse();
    return join(this.folderOf(mailbox), STORE_UUID, "Data", ...shard);
  }

  putMailbox(mailbox) {
    const url = `${mailbox.scheme}://${mailbox.account}/${mailbox.path.map(encodeURIComponent).join("/")}`;
    const sql = "REPLACE INTO mailboxes (ROWID, url, source) VALUES (?, ?, ?)";
    this.db.all(sql, mailbox.id, url, mailbox.source ?? null);
    mkdirSync(this.folderOf(mailbox), { recursive: true });
  }

  moveFolder(from, to) {
    renameSync(this.folderOf(from), this.folderOf(to));
  }

  dropMailbox(mailbox) {
    this.db.all("DELETE FROM mailboxes WHERE ROWID = ?", mailbox.id);
    rmSync(this.folderOf(mailbox), { recursive: true, force: true });
  }

  intern(table, values) {
    const [columns, bound] = [Object.keys(values), Object.values(values)];
    const where = columns.map((column) => `${column} = ?`).join(" AND ");
    const insert = `INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?")}) RETURNING ROWID AS id`;
    const [found] = this.db.all(`SELECT ROWID AS id FROM ${table} WHERE ${where}`, ...bound);
    return (found ?? this.db.all(insert, ...bound)[0]).id;
  }

  address({ name, address }) {
    return this.intern("addresses", { address: address ?? "", comment: name ?? "" });
  }

  putRow(message) {
    const { db } = this;
    const { id, envelope } = message;
    const idHash = hash(envelope.messageId ?? `${envelope.subject} ${envelope.date}`);
    const global = this.intern("message_global_data", { message_id: idHash });
    if (!this.old) {
      db.all("UPDATE message_global_data SET message_id_header = ? WHERE ROWID = ?", envelope.messageId, global);
    }
    const [, prefix = null, subject] = /^((?:(?:re|fwd?|aw): )+)?(.*)$/is.exec(envelope.subject);
    this.dropRow(id);
    const row = {
      ROWID: id,
      message_id: idHash,
      global_message_id: global,
      sender: envelope.from ? this.address(envelope.from) : null,
      subject_prefix: prefix,
      subject: this.intern("subjects", { subject }),
      date_sent: envelope.date,
      date_received: message.received,
      mailbox: message.mailbox,
      flags: flagBits(message),
      read: message.read ? 1 : 0,
      flagged: message.flagged ? 1 : 0,
      deleted: message.deleted ? 1 : 0,
      size: message.size,
      flag_color: message.flagged ? 1 : null,
    };
    const columns = Object.keys(row);
    db.all(`INSERT INTO messages (${columns}) VALUES (${columns.map(() => "?")})`, ...Object.values(row));
    for (const [type, people] of [envelope.to, envelope.cc, envelope.bcc].entries()) {
      for (const [position, person] of people.entries()) {
        db.all("INSERT INTO recipients VALUES (NULL, ?, ?, ?, ?)", id, this.address(person), type, position);
      }
    }
    for (const [n, name] of envelope.files.entries()) {
      db.all("INSERT INTO attachments VALUES (NULL, ?, ?, ?)", id, String(n + 2), name);
    }
    for (const label of message.labels ?? []) db.all("INSERT INTO labels VALUES (?, ?)", id, label);
  }

  dropRow(id) {
    this.db.all("DELETE FROM messages WHERE ROWID = ?", id);
    this.db.all("DELETE FROM recipients WHERE message = ?", id);
    this.db.all("DELETE FROM attachments WHERE message = ?", id);
    if (!this.old) this.db.all("DELETE FROM labels WHERE message_id = ?", id);
  }

  /** `message.download`: "none" leaves no file, "text" leaves out the attachments' files, "inline" detaches nothing. */
  putFiles(message, mailbox, raw) {
    const { id, download } = message;
    if (download === "none") return;
    const data = this.dataOf(mailbox, id);
    const write = (content, ...path) => {
      if (!existsSync(dirname(join(data, ...path)))) mkdirSync(dirname(join(data, ...path)), { recursive: true });
      writeFileSync(join(data, ...path), content);
    };
    const { message: emptied, files } = download === "inline" ? { files: [] } : detach(raw);
    const properties = { flags: flagBits(message), received: message.received };
    if (!files.length) return write(emlx(raw, properties), "Messages", `${id}.emlx`);
    if (download !== "text") {
      for (const { part, content } of files) write(content, "Attachments", String(id), part, "Mail Attachment");
    }
    write(emlx(emptied, properties), "Messages", `${id}.partial.emlx`);
  }

  dropFiles(id, mailbox) {
    for (const path of [`Messages/${id}.emlx`, `Messages/${id}.partial.emlx`, `Attachments/${id}`]) {
      rmSync(join(this.dataOf(mailbox, id), path), { recursive: true, force: true });
    }
  }

  close() {
    this.db.close();
  }
}
