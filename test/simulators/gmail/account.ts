import { EventEmitter } from "node:events";
import { field, type Part, parsePart } from "./structure.ts";
import { Refusal } from "./syntax.ts";

export interface Mail {
  /** X-GM-MSGID and X-GM-THRID. Neighbouring ids are equal once rounded to a double. */
  id: bigint;
  thread: bigint;
  root: Part;
  received: Date;
  /** Shared by all mailboxes. \Flagged is the label \Starred, and \Deleted belongs to one mailbox. */
  flags: Set<string>;
  /** With \Trash or \Spam among them, the others are kept but show in no mailbox. */
  labels: Set<string>;
  modseq: number;
  filedBySmtp?: boolean;
}

export interface Folder {
  name: string;
  /** Null for All Mail. */
  label: string | null;
  attribute?: string;
  uidValidity: number;
  uidNext: number;
  /** In rising order. A message that regains a label gets a new UID. */
  uids: Map<Mail, number>;
  deleted: Set<Mail>;
}

const SYSTEM = [
  ["\\All", null],
  ["\\Drafts", "\\Draft"],
  ["\\Important", "\\Important"],
  ["\\Sent", "\\Sent"],
  ["\\Junk", "\\Spam"],
  ["\\Flagged", "\\Starred"],
  ["\\Trash", "\\Trash"],
] as const;

const NAMES = {
  en: ["[Gmail]", "All Mail", "Drafts", "Important", "Sent Mail", "Spam", "Starred", "Trash"],
  de: ["[Google Mail]", "Alle Nachrichten", "Entwürfe", "Wichtig", "Gesendet", "Spam", "Markiert", "Papierkorb"],
};

export type Language = keyof typeof NAMES;

const BINS = ["\\Trash", "\\Spam"];
const same = (a: string | null, b: string) => a?.toLowerCase() === b.toLowerCase();
export const binOf = (mail: Mail) => BINS.find((bin) => mail.labels.has(bin));

/** One pool of messages, of which every mailbox is a view. Emits `change`. */
export class Account extends EventEmitter {
  readonly mails = new Set<Mail>();
  readonly folders: Folder[] = [];
  readonly container: string;
  modseq = 1000;
  private nextId = 1_800_000_000_000_000_001n;
  private nextValidity = 1;

  constructor(language: Language) {
    super();
    this.setMaxListeners(0);
    const [container, ...names] = NAMES[language];
    this.container = container;
    this.addFolder("INBOX", "\\Inbox");
    for (const [index, [attribute, label]] of SYSTEM.entries())
      this.addFolder(`${container}/${names[index]}`, label, attribute);
  }

  find(name: string): Folder | undefined {
    return this.folders.find((folder) => same(folder.name, name));
  }

  withAttribute(attribute: string): Folder {
    return this.folders.find((folder) => folder.attribute === attribute);
  }

  /** A label as the account spells it. One that does not exist is made, if `create` says so. */
  label(name: string, create: boolean): string {
    const known = this.folders.find(({ label }) => same(label, name))?.label ?? this.find(name)?.label;
    if (!known && name.startsWith("\\")) throw new Refusal(`BAD Invalid Arguments: Unable to parse flag ${name}`);
    if (!known && create) this.create(name);
    return known ?? name;
  }

  create(name: string): void {
    if (this.find(name) || same(this.container, name))
      throw new Refusal("NO [ALREADYEXISTS] Duplicate folder name (Failure)");
    const parent = name.split("/").slice(0, -1).join("/");
    if (parent && parent !== this.container && !this.find(parent)) this.create(parent);
    this.addFolder(name, name);
  }

  rename(folder: Folder, name: string): void {
    this.assertOwn(folder);
    if (this.find(name)) throw new Refusal("NO [ALREADYEXISTS] Duplicate folder name (Failure)");
    const old = folder.name;
    for (const each of this.folders.filter((other) => other === folder || other.name.startsWith(`${old}/`))) {
      const label = each.name;
      each.name = each.label = name + label.slice(old.length);
      // Renaming a label does not count as a change to its messages.
      for (const mail of this.mails) if (mail.labels.delete(label)) mail.labels.add(each.name);
    }
  }

  /** The messages stay, without the label. */
  delete(folder: Folder): void {
    this.assertOwn(folder);
    for (const mail of this.mails) if (mail.labels.has(folder.name)) this.relabel(mail, [], [folder.name]);
    this.folders.splice(this.folders.indexOf(folder), 1);
  }

  /** A copy of a message that the account already has only adds a label to that one. */
  append(folder: Folder, source: string, flags: string[] = [], received = new Date()): Mail {
    const root = parsePart(source);
    const header = (part: Part, name: string) => field(part.header, name);
    const isCopy = (mail: Mail) =>
      mail.filedBySmtp
        ? ["message-id", "date"].every((name) => header(mail.root, name) === header(root, name))
        : mail.root.header === root.header && mail.root.body === root.body;
    let mail = [...this.mails].find(isCopy);
    if (!mail) {
      const ancestors = `${header(root, "references")} ${header(root, "in-reply-to")}`.match(/<[^>]+>/g);
      const parent = ancestors && [...this.mails].find((other) => ancestors.includes(header(other.root, "message-id")));
      const id = this.nextId++;
      mail = { id, thread: parent?.thread ?? id, root, received, flags: new Set(), labels: new Set(), modseq: 0 };
      this.mails.add(mail);
    }
    this.copy(mail, folder);
    this.setFlags(mail, folder, [...this.flagsOf(mail, folder), ...flags]);
    return mail;
  }

  /** A copy into Trash or Spam takes the message out of every other mailbox, and a copy out of them restores it. */
  copy(mail: Mail, to: Folder): void {
    this.relabel(mail, to.label ? [to.label] : [], BINS);
  }

  /** Nothing leaves All Mail this way. */
  move(mail: Mail, from: Folder, to: Folder): void {
    if (from !== to) this.relabel(mail, to.label ? [to.label] : [], from.label ? [...BINS, from.label] : BINS);
  }

  /** Only drops the mailbox's label, except in Trash and Spam, where it is final. */
  expunge(mail: Mail, folder: Folder): void {
    folder.deleted.delete(mail);
    if (BINS.includes(folder.label)) this.mails.delete(mail);
    this.relabel(mail, [], folder.label ? [folder.label] : []);
  }

  relabel(mail: Mail, add: string[], remove: string[]): void {
    const binned = add.some((label) => BINS.includes(label));
    const leaving = binned ? [...BINS, "\\Inbox", "\\Draft"] : add.includes("\\Inbox") ? BINS : [];
    for (const label of [...remove, ...leaving]) mail.labels.delete(label);
    for (const label of add) mail.labels.add(label);
    mail.modseq = ++this.modseq;
    const bin = binOf(mail);
    for (const folder of this.folders) {
      const shown = bin ? folder.label === bin : folder.label === null || mail.labels.has(folder.label);
      if (!shown || !this.mails.has(mail)) {
        folder.uids.delete(mail);
        folder.deleted.delete(mail);
      } else if (!folder.uids.has(mail)) folder.uids.set(mail, folder.uidNext++);
    }
    this.emit("change");
  }

  flagsOf(mail: Mail, folder: Folder): string[] {
    const starred = mail.labels.has("\\Starred") ? ["\\Flagged"] : [];
    return [...mail.flags, ...starred, ...(folder.deleted.has(mail) ? ["\\Deleted"] : [])];
  }

  setFlags(mail: Mail, folder: Folder, flags: string[]): void {
    mail.flags = new Set(flags);
    if (mail.flags.delete("\\Deleted")) folder.deleted.add(mail);
    else folder.deleted.delete(mail);
    this.relabel(mail, mail.flags.delete("\\Flagged") ? ["\\Starred"] : [], ["\\Starred"]);
  }

  private addFolder(name: string, label: string | null, attribute?: string): void {
    // Mailboxes count from different UIDs, so that one used in the wrong mailbox shows.
    const uidValidity = this.nextValidity++;
    const uidNext = name === "INBOX" ? 1 : uidValidity * 3;
    this.folders.push({ name, label, attribute, uidValidity, uidNext, uids: new Map(), deleted: new Set() });
  }

  private assertOwn(folder: Folder): void {
    if (folder.label !== folder.name) throw new Refusal("NO [CANNOT] System folder cannot be changed. (Failure)");
  }
}
