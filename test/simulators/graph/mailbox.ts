import { randomBytes } from "node:crypto";
import { GraphError, notFound } from "./call.ts";
import type { Content } from "./content.ts";

export interface Folder {
  id: string;
  displayName: string;
  parent: Folder | null;
  wellKnown?: string;
}

export interface Mail {
  id: string;
  /** The default kind of id, which changes with every move. */
  restId: string;
  folder: Folder;
  content: Content;
  created: number;
  received: number;
  isRead: boolean;
  isDraft: boolean;
  /** Written here rather than received. */
  own: boolean;
  flagStatus: string;
  categories: string[];
  /** Extended properties, by number. */
  properties: Map<number, string>;
  conversationIndex: Buffer;
  version: number;
}

export interface Change {
  sequence: number;
  folder: Folder;
  mail: Mail;
  kind: "arrived" | "left" | "read" | "other";
}

/** A German mailbox, so that nothing can lean on English names. */
export const FOLDER_NAMES = {
  inbox: "Posteingang",
  sentitems: "Gesendete Elemente",
  drafts: "Entwürfe",
  archive: "Archiv",
  deleteditems: "Gelöschte Elemente",
  junkemail: "Junk-E-Mail",
  outbox: "Postausgang",
};

/** With the characters that must be escaped in a URL. */
const newId = (prefix: string) => `${prefix}${randomBytes(18).toString("base64")}/+A==`;

export class Mailbox {
  folders: Folder[] = [];
  mails = new Map<string, Mail>();
  changes: Change[] = [];
  /** Delta tokens of an earlier epoch have expired. */
  epoch = 0;
  root = this.addFolder(null, "Oberste Ebene des Informationsspeichers", "msgfolderroot");
  /** Outside the tree that a user sees. */
  recoverable = this.addFolder(null, "Deletions", "recoverableitemsdeletions");

  constructor(readonly address: string) {
    for (const [wellKnown, name] of Object.entries(FOLDER_NAMES)) this.addFolder(this.root, name, wellKnown);
  }

  addFolder(parent: Folder | null, displayName: string, wellKnown?: string): Folder {
    this.assertFree(parent, displayName);
    const folder = { id: newId("AQMk"), displayName, parent, wellKnown };
    this.folders.push(folder);
    return folder;
  }

  assertFree(parent: Folder | null, displayName: string, but?: Folder) {
    const taken = (each) => each !== but && each.displayName.toLowerCase() === displayName.toLowerCase();
    if (this.children(parent).some(taken)) throw new GraphError(409, "ErrorFolderExists");
  }

  children(parent: Folder | null) {
    return this.folders.filter((folder) => folder.parent === parent);
  }

  folder(id: string): Folder {
    const found = this.folders.find((folder) => folder.id === id || folder.wellKnown === id.toLowerCase());
    if (!found) throw notFound();
    return found;
  }

  mail(id: string): Mail {
    const found = this.mails.get(id) ?? [...this.mails.values()].find((mail) => mail.restId === id);
    if (!found) throw notFound();
    return found;
  }

  inside(folder: Folder): Mail[] {
    return [...this.mails.values()].filter((mail) => mail.folder === folder);
  }

  add(folder: Folder, content: Content, more: Partial<Mail> = {}): Mail {
    const mail: Mail = {
      ...{ folder, content, created: Date.now(), received: Date.now(), isRead: false, isDraft: false, own: false },
      ...{ flagStatus: "notFlagged", categories: [], properties: new Map(), version: 0 },
      conversationIndex: content.threadIndex ?? Buffer.concat([Buffer.from("01dc00000000", "hex"), randomBytes(16)]),
      ...more,
      id: newId("AAkALg"),
      restId: newId("AAMk"),
    };
    this.mails.set(mail.id, mail);
    this.touch(mail, "arrived");
    return mail;
  }

  touch(mail: Mail, kind: Change["kind"]) {
    mail.version++;
    this.changes.push({ sequence: this.changes.length + 1, folder: mail.folder, mail, kind });
  }

  move(mail: Mail, to: Folder) {
    this.touch(mail, "left");
    Object.assign(mail, { folder: to, restId: newId("AAMk") });
    this.mails.set(mail.id, mail);
    this.touch(mail, "arrived");
  }

  remove(mail: Mail) {
    this.touch(mail, "left");
    this.mails.delete(mail.id);
  }

  removeFolder(folder: Folder) {
    for (const child of this.children(folder)) this.removeFolder(child);
    for (const mail of this.inside(folder)) this.remove(mail);
    this.folders = this.folders.filter((each) => each !== folder);
  }
}
