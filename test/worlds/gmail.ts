import { type Gmail, type GmailOptions, startGmail } from "../simulators/gmail/server.ts";
import { field } from "../simulators/gmail/structure.ts";
import { type ImapWorld, type ImapWorldOptions, imapWorld } from "../support/imap-world.ts";

export interface GmailWorld extends ImapWorld {
  gmail: Gmail;
}

/** Tags are labels here. Keywords that begin with `$` stay keywords. */
const isLabel = (flag: string) => !/^[\\$]/.test(flag);

/** A German Gmail account unless told otherwise. Its archive is All Mail, which also shows the inbox. */
export async function gmailWorld(options: GmailOptions & Omit<ImapWorldOptions, "security"> = {}): Promise<GmailWorld> {
  const gmail = await startGmail({ language: "de", ...options });
  const { account } = gmail;
  const [sent, drafts, archive, trash, junk] = ["\\Sent", "\\Drafts", "\\All", "\\Trash", "\\Junk"].map(
    (attribute) => account.withAttribute(attribute).name,
  );
  const world = await imapWorld(
    {
      ...gmail,
      mailboxes: { sent, drafts, archive, trash, junk },
      fileSentCopy({ raw }) {
        const traced = `Received: from [127.0.0.1] by smtp.example.org\r\n${raw.toString("latin1")}`;
        account.append(account.find(sent), traced, ["\\Seen"]).filedBySmtp = true;
      },
    },
    { filesSentCopy: true, ...options },
  );

  const inside = (mailbox: string) => [...account.find(mailbox).uids.keys()];
  const idOf = (mail) => field(mail.root.header, "message-id") ?? null;
  const tagsOf = (mail, mailbox: string) => [...mail.labels].filter((label) => isLabel(label) && label !== mailbox);
  function named(messageId: string, mailbox: string) {
    const mail = inside(mailbox).find((candidate) => idOf(candidate) === messageId);
    if (!mail) throw new Error(`${messageId} is not in ${mailbox}`);
    return mail;
  }
  function setFlags(mail, mailbox: string, flags: string[]): void {
    const labels = flags.filter(isLabel).map((label) => account.label(label, true));
    account.relabel(mail, labels, tagsOf(mail, mailbox));
    account.setFlags(
      mail,
      account.find(mailbox),
      flags.filter((flag) => !isLabel(flag)),
    );
  }

  const stop = world.stop;
  return Object.assign(world, {
    gmail,
    async deliver(mailbox, raw, { flags = [], received } = {}) {
      const mail = account.append(account.find(mailbox), Buffer.from(raw).toString("latin1"), [], received);
      if (flags.length > 0) setFlags(mail, mailbox, flags);
    },
    setFlags: async (messageId, mailbox, flags) => setFlags(named(messageId, mailbox), mailbox, flags),
    async remove(messageId, mailbox) {
      const mail = named(messageId, mailbox);
      account.copy(mail, account.find(trash));
      account.expunge(mail, account.find(trash));
    },
    async contents(mailbox) {
      const folder = account.find(mailbox);
      return inside(mailbox)
        .filter((mail) => !folder.deleted.has(mail))
        .map((mail) => ({
          messageId: idOf(mail),
          raw: Buffer.from(mail.root.header + mail.root.body, "latin1"),
          flags: [...account.flagsOf(mail, folder), ...tagsOf(mail, mailbox)],
        }));
    },
    stop: () => stop().then(gmail.stop),
  } satisfies Partial<GmailWorld>);
}
