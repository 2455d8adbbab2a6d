import type { Account, Folder, Mail } from "./account.ts";
import { bad, decodeName, encodeName, numberSet, Refusal, type Token } from "./syntax.ts";

export interface GmailSettings {
  /** Gmail's default: \Deleted takes effect at once, without EXPUNGE. */
  autoExpunge?: boolean;
  /** Attributes of the mailboxes that the user has hidden from IMAP, such as `\All`. */
  hidden?: string[];
}

/** A message as one connection knows it. */
export interface Entry {
  mail: Mail;
  uid: number;
  modseq: number;
}

/** One signed-in connection's state. */
export class Session {
  utf8 = false;
  condstore = false;
  readOnly = false;
  /** By sequence number. It learns of other connections' changes only through `catchUp`. */
  entries: Entry[] = [];
  private selected: Folder | null = null;

  constructor(
    readonly account: Account,
    readonly settings: GmailSettings,
    readonly say: (line: string) => void,
  ) {}

  get folder(): Folder {
    if (!this.selected) throw bad("Command not allowed now.");
    return this.selected;
  }

  get writableFolder(): Folder {
    if (this.folder && this.readOnly) throw new Refusal("NO Mailbox is read-only. (Failure)");
    return this.folder;
  }

  visibleFolders(): Folder[] {
    return this.account.folders.filter(({ attribute }) => !this.settings.hidden?.includes(attribute));
  }

  named(token: Token | undefined, code = "NONEXISTENT"): Folder {
    const folder = this.account.find(decodeName(token, this.utf8));
    if (!this.visibleFolders().includes(folder)) throw new Refusal(`NO [${code}] Unknown Mailbox (Failure)`);
    return folder;
  }

  select(folder: Folder | null): void {
    this.selected = folder;
    this.entries = [...(folder?.uids ?? [])].map(([mail, uid]) => ({ mail, uid, modseq: mail.modseq }));
  }

  /** The messages of a set that are still there, with their sequence numbers. */
  chosen(set: Token | undefined, byUid: boolean): [Entry, number][] {
    const { uids } = this.folder;
    const has = numberSet(set, byUid ? (this.entries.at(-1)?.uid ?? 0) : this.entries.length);
    return this.entries
      .map((entry, index): [Entry, number] => [entry, index + 1])
      .filter(([{ mail, uid }, number]) => has(byUid ? uid : number) && uids.get(mail) === uid);
  }

  /** Gmail leaves out the label of the selected mailbox. */
  labelList(mail: Mail): string {
    const labels = [...mail.labels].filter((label) => label !== this.folder.label);
    return `X-GM-LABELS (${labels.map((label) => encodeName(label, this.utf8)).join(" ")})`;
  }

  flagList(mail: Mail): string {
    return `FLAGS (${this.account.flagsOf(mail, this.folder).join(" ")})`;
  }

  report(entry: Entry, number: number, what: string): void {
    entry.modseq = entry.mail.modseq;
    this.say(`* ${number} FETCH (UID ${entry.uid} ${this.condstore ? `MODSEQ (${entry.modseq}) ` : ""}${what})`);
  }

  catchUp(): void {
    if (!this.selected) return;
    const { uids } = this.selected;
    const known = this.entries.length;
    const last = this.entries.at(-1)?.uid ?? 0;
    let number = 0;
    this.entries = this.entries.filter((entry) => {
      const stays = uids.get(entry.mail) === entry.uid;
      if (!stays) this.say(`* ${number + 1} EXPUNGE`);
      else if (++number && entry.modseq !== entry.mail.modseq) this.report(entry, number, this.flagList(entry.mail));
      return stays;
    });
    for (const [mail, uid] of uids) if (uid > last) this.entries.push({ mail, uid, modseq: mail.modseq });
    if (number !== known || this.entries.length !== known) this.say(`* ${this.entries.length} EXISTS`);
  }
}

/** Answers with what follows `OK`, if that is more than "Success". */
export type Command = (session: Session, args: Token[], byUid: boolean) => unknown;
