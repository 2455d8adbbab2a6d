import type { Mail } from "./account.ts";
import { search } from "./search.ts";
import type { Command, Entry, Session } from "./session.ts";
import { bodyStructure, envelope, section } from "./structure.ts";
import { bad, decodeName, literal, type Token, upper, word } from "./syntax.ts";

const SYSTEM_FLAGS = ["\\Answered", "\\Flagged", "\\Draft", "\\Deleted", "\\Seen"];

function flagNamed(token: Token): string {
  const flag = SYSTEM_FLAGS.find((known) => upper(known) === upper(token)) ?? word(token);
  if (!SYSTEM_FLAGS.includes(flag) && !/^[\w$&+./:-]+$/.test(flag))
    throw bad("Invalid Arguments: Unable to parse flag");
  return flag;
}

function internalDate({ received }: Mail): string {
  const [, day, month, year, time] = received.toUTCString().split(" ");
  return `INTERNALDATE "${day}-${month}-${year} ${time} +0000"`;
}

const ITEMS: Record<string, (entry: Entry, session: Session) => string> = {
  UID: ({ uid }) => `UID ${uid}`,
  FLAGS: ({ mail }, session) => session.flagList(mail),
  MODSEQ: ({ mail }) => `MODSEQ (${mail.modseq})`,
  INTERNALDATE: ({ mail }) => internalDate(mail),
  "RFC822.SIZE": ({ mail }) => `RFC822.SIZE ${mail.root.header.length + mail.root.body.length}`,
  ENVELOPE: ({ mail }) => `ENVELOPE ${envelope(mail.root)}`,
  BODYSTRUCTURE: ({ mail }) => `BODYSTRUCTURE ${bodyStructure(mail.root)}`,
  "X-GM-MSGID": ({ mail }) => `X-GM-MSGID ${mail.id}`,
  "X-GM-THRID": ({ mail }) => `X-GM-THRID ${mail.thread}`,
  "X-GM-LABELS": ({ mail }, session) => session.labelList(mail),
};

function fetcher(item: string): (typeof ITEMS)[string] {
  const body =
    /^BODY(\.PEEK)?\[([\d.]*(?:|TEXT|MIME|HEADER|HEADER\.FIELDS(?:\.NOT)? \(.*\)))\](?:<(\d+)\.(\d+)>)?$/.exec(item);
  if (!body && !ITEMS[item]) throw bad();
  if (!body) return ITEMS[item];
  const [, peek, specifier, start, length] = body;
  return ({ mail }, { account, folder, readOnly }) => {
    if (!peek && !readOnly) account.setFlags(mail, folder, [...account.flagsOf(mail, folder), "\\Seen"]);
    const whole = section(mail.root, specifier);
    const bytes = start ? whole?.slice(Number(start), Number(start) + Number(length)) : whole;
    return `BODY[${specifier}]${start ? `<${start}>` : ""} ${typeof bytes === "string" ? literal(bytes) : "NIL"}`;
  };
}

const transfer =
  (moving: boolean): Command =>
  (session, [set, name], byUid) => {
    const from = moving ? session.writableFolder : session.folder;
    const to = session.named(name, "TRYCREATE");
    const entries = session.chosen(set, byUid).map(([entry]) => entry);
    for (const { mail } of entries) {
      if (moving) session.account.move(mail, from, to);
      else session.account.copy(mail, to);
    }
    if (entries.length === 0) return "No messages match. (Success)";
    const [old, fresh] = [entries.map(({ uid }) => uid), entries.map(({ mail }) => to.uids.get(mail))];
    return `[COPYUID ${to.uidValidity} ${old} ${fresh}] (Success)`;
  };

export const MESSAGE_COMMANDS: Record<string, Command> = {
  SEARCH: search,
  COPY: transfer(false),
  MOVE: transfer(true),

  FETCH(session, [set, wanted, modifiers = []], byUid) {
    if (modifiers.length > 0 && (modifiers.length !== 2 || upper(modifiers[0]) !== "CHANGEDSINCE")) throw bad();
    const items = new Set([...(byUid ? ["UID"] : []), ...[wanted].flat().map(upper)]);
    if (modifiers.length > 0) items.add("MODSEQ");
    session.condstore ||= items.has("MODSEQ");
    const fetchers = [...items].map(fetcher);
    for (const [entry, number] of session.chosen(set, byUid)) {
      if (entry.mail.modseq <= Number(modifiers[1] ?? 0)) continue;
      session.say(`* ${number} FETCH (${fetchers.map((fetch) => fetch(entry, session)).join(" ")})`);
    }
  },

  STORE(session, [set, ...args], byUid) {
    const { account, writableFolder: folder } = session;
    const unchangedSince = Array.isArray(args[0]) ? Number(args.shift()[1]) : Number.POSITIVE_INFINITY;
    const [, sign, what, silent] = /^([+-]?)(FLAGS|X-GM-LABELS)(\.SILENT)?$/.exec(upper(args.shift())) ?? [];
    if (!what) throw bad();
    const labelNamed = (token: Token) => account.label(decodeName(token, session.utf8), sign !== "-");
    const names = args.flat().map(what === "FLAGS" ? flagNamed : labelNamed);
    const modified: number[] = [];
    for (const [entry, number] of session.chosen(set, byUid)) {
      const { mail } = entry;
      if (mail.modseq > unchangedSince) {
        modified.push(byUid ? entry.uid : number);
        continue;
      }
      const old = what === "FLAGS" ? account.flagsOf(mail, folder) : [...mail.labels];
      const add = sign === "-" ? [] : names;
      const remove = { "+": [], "-": names, "": old }[sign];
      // The selected mailbox's own label cannot be taken off this way, and Gmail does not say so.
      if (what !== "FLAGS")
        account.relabel(
          mail,
          add,
          remove.filter((label) => label !== folder.label),
        );
      else account.setFlags(mail, folder, [...old.filter((flag) => !remove.includes(flag)), ...add]);
      if (silent) entry.modseq = mail.modseq;
      else session.report(entry, number, what === "FLAGS" ? session.flagList(mail) : session.labelList(mail));
      if (session.settings.autoExpunge && folder.deleted.has(mail)) account.expunge(mail, folder);
    }
    return modified.length > 0 ? `[MODIFIED ${modified}] Conditional STORE failed` : undefined;
  },

  EXPUNGE(session, [set = "1:*"], byUid) {
    const folder = session.writableFolder;
    for (const [{ mail }] of session.chosen(set, byUid))
      if (folder.deleted.has(mail)) session.account.expunge(mail, folder);
  },

  APPEND(session, [name, ...args]) {
    const folder = session.named(name, "TRYCREATE");
    const source = word(args.pop());
    const flags = Array.isArray(args[0]) ? (args.shift() as Token[]).map(flagNamed) : [];
    const mail = session.account.append(folder, source, flags, args[0] ? new Date(word(args[0])) : undefined);
    return `[APPENDUID ${folder.uidValidity} ${folder.uids.get(mail)}] (Success)`;
  },
};
