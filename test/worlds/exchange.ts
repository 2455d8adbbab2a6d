import { type DovecotWorld, type DovecotWorldOptions, dovecotWorld } from "./dovecot.ts";

/** Dovecot cut down to what a German Exchange mailbox is reported to do over IMAP and SMTP. */
export async function exchangeWorld(options: DovecotWorldOptions = {}): Promise<DovecotWorld> {
  const world = await dovecotWorld({
    capabilities: "IMAP4 IMAP4rev1 SASL-IR UIDPLUS MOVE ID UNSELECT CHILDREN IDLE NAMESPACE LITERAL+",
    names: {
      sent: "Gesendete Elemente",
      drafts: "Entwürfe",
      archive: "Archiv",
      trash: "Gelöschte Elemente",
      junk: "Junk-E-Mail",
    },
    attributes: [],
    filesSentCopy: true,
    ...options,
  });
  world.relay.when(
    /^(UID )?SEARCH .*CHARSET "?(?!"?US-ASCII)/i,
    { refuse: "NO [BADCHARSET (US-ASCII)] The specified charset is not supported." },
    { times: Infinity },
  );
  return world;
}
