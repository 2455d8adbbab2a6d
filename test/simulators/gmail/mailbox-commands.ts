import type { Folder } from "./account.ts";
import type { Command, Session } from "./session.ts";
import { bad, decodeName, encodeName, type Token, upper, word } from "./syntax.ts";

const FLAGS = "\\Answered \\Flagged \\Draft \\Deleted \\Seen $NotPhishing $Phishing";

function status(session: Session, folder: Folder, items: Token | undefined): void {
  const values = {
    MESSAGES: folder.uids.size,
    RECENT: 0,
    UIDNEXT: folder.uidNext,
    UIDVALIDITY: folder.uidValidity,
    UNSEEN: [...folder.uids.keys()].filter(({ flags }) => !flags.has("\\Seen")).length,
    HIGHESTMODSEQ: session.account.modseq,
  };
  if (!Array.isArray(items) || items.some((item) => !(upper(item) in values))) throw bad();
  const pairs = items.map((item) => `${upper(item)} ${values[upper(item)]}`);
  session.say(`* STATUS ${encodeName(folder.name, session.utf8)} (${pairs.join(" ")})`);
}

const list =
  (verb: string): Command =>
  (session, args) => {
    const selection = Array.isArray(args[0]) ? (args.shift() as Token[]).map(upper) : [];
    const [reference, patterns, , returned = []] = args;
    if (patterns === "") return session.say(`* ${verb} (\\Noselect) "/" "/"`);
    const wanted = [patterns].flat().map((pattern) => {
      const escaped = decodeName(word(reference) + word(pattern), session.utf8).replace(/[\\^$.+?()[\]{}|]/g, "\\$&");
      return new RegExp(`^${escaped.replaceAll("*", ".*").replaceAll("%", "[^/]*")}$`, "i");
    });
    const folders = session.visibleFolders();
    const statusAt = [...returned].map(upper).indexOf("STATUS");
    for (const name of [...folders.map((folder) => folder.name), session.account.container].sort()) {
      const folder = session.account.find(name);
      if (!wanted.some((pattern) => pattern.test(name))) continue;
      if (selection.includes("SPECIAL-USE") && !folder?.attribute) continue;
      const parent = folders.some((other) => other.name.startsWith(`${name}/`));
      const subscribed = [...selection, ...[...returned].map(upper)].includes("SUBSCRIBED") && "\\Subscribed";
      const flags = [
        parent ? "\\HasChildren" : "\\HasNoChildren",
        folder ? folder.attribute : "\\Noselect",
        subscribed,
      ];
      session.say(`* ${verb} (${flags.filter(Boolean).join(" ")}) "/" ${encodeName(name, session.utf8)}`);
      if (folder && statusAt >= 0) status(session, folder, returned[statusAt + 1]);
    }
  };

const open =
  (readOnly: boolean): Command =>
  (session, [name, options = []]) => {
    session.select(null);
    const folder = session.named(name);
    if ([...options].some((option) => upper(option) !== "CONDSTORE")) throw bad();
    session.condstore ||= options.length > 0;
    session.readOnly = readOnly;
    session.select(folder);
    session.say(`* FLAGS (${FLAGS})`);
    session.say(`* OK [PERMANENTFLAGS (${readOnly ? "" : `${FLAGS} \\*`})] Flags permitted.`);
    session.say(`* OK [UIDVALIDITY ${folder.uidValidity}] UIDs valid.`);
    session.say(`* ${folder.uids.size} EXISTS`);
    session.say("* 0 RECENT");
    session.say(`* OK [UIDNEXT ${folder.uidNext}] Predicted next UID.`);
    session.say(`* OK [HIGHESTMODSEQ ${session.account.modseq}]`);
    return `[${readOnly ? "READ-ONLY" : "READ-WRITE"}] Selected. (Success)`;
  };

export const MAILBOX_COMMANDS: Record<string, Command> = {
  LIST: list("LIST"),
  LSUB: list("LSUB"),
  SELECT: open(false),
  EXAMINE: open(true),
  STATUS: (session, [name, items]) => status(session, session.named(name), items),
  CREATE: (session, [name]) => session.account.create(decodeName(name, session.utf8).replace(/\/$/, "")),
  RENAME: (session, [name, newName]) => session.account.rename(session.named(name), decodeName(newName, session.utf8)),
  DELETE: (session, [name]) => session.account.delete(session.named(name)),
  SUBSCRIBE: (session, [name]) => void session.named(name),
  UNSUBSCRIBE: (session, [name]) => void session.named(name),
  NAMESPACE: (session) => session.say('* NAMESPACE (("" "/")) NIL NIL'),
  UNSELECT: (session) => session.folder && session.select(null),
  CLOSE(session) {
    const { folder } = session;
    if (!session.readOnly) for (const mail of [...folder.deleted]) session.account.expunge(mail, folder);
    session.select(null);
  },
  ENABLE(session, names) {
    const enabled = names.map(upper).filter((name) => ["CONDSTORE", "UTF8=ACCEPT"].includes(name));
    session.condstore ||= enabled.includes("CONDSTORE");
    session.utf8 ||= enabled.includes("UTF8=ACCEPT");
    session.say(["* ENABLED", ...enabled].join(" "));
  },
};
