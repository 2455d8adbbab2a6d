import { Failure, toFailure } from "../../failure.ts";
import type { Mailbox } from "../../mail/mailbox.ts";
import type { MailboxOperation } from "../../store/state/changes.ts";
import type { Account } from "../account.ts";
import { internalsOf } from "../internals.ts";
import { noSuchMailbox, pickMailbox } from "../mailboxes.ts";
import type { Change } from "./gate.ts";
import { isUnsure, quietly, Writer } from "./writer.ts";

const delimiterOf = (mailboxes: Mailbox[]) => mailboxes.find(({ delimiter }) => delimiter)?.delimiter ?? "/";

/** A name to give a mailbox, with `/` standing for the provider's own delimiter. */
function freeName(mailboxes: Mailbox[], typed: string): string {
  const delimiter = delimiterOf(mailboxes);
  const parts = typed.trim().normalize().split("/");
  if (typed.length > 255 || /^@|[\p{Cc}*%]/u.test(typed) || parts.some((part) => /^\.*$/.test(part.trim()))) {
    throw new Failure(
      "invalid_argument",
      `${JSON.stringify(typed.slice(0, 255))} cannot be a mailbox name`,
      "Use up to 255 characters without *, % or a leading @, and / between a parent and its child",
    );
  }
  const name = parts.join(delimiter);
  const taken = pickMailbox(mailboxes, name, false) ?? pickMailbox(mailboxes, `INBOX${delimiter}${name}`, false);
  const prefixed = mailboxes.every((mailbox) => mailbox.name.toUpperCase().startsWith("INBOX"));
  if (!taken || taken.kind === "container" || (taken.name.toLowerCase() !== name.toLowerCase() && !prefixed))
    return name;
  throw new Failure("invalid_argument", `There is already a mailbox ${taken.name}`, "Use it, or choose another name");
}

function ordinary(account: Account, mailboxes: Mailbox[], typed: string, undoing: boolean): string {
  const mailbox = pickMailbox(mailboxes, typed, false) ?? pickMailbox(mailboxes, `INBOX/${typed}`, false);
  if (!mailbox) throw noSuchMailbox(account, typed, mailboxes);
  if (!mailbox.role || undoing) return mailbox.name;
  throw new Failure(
    "not_allowed",
    `${mailbox.name} is the account's ${mailbox.role} mailbox`,
    "Rename or delete only ordinary mailboxes",
  );
}

/** Whether a sync tool takes up a new folder is in its own config, which cannot be seen from here. */
export async function syncWarnings(account: Account, mailbox: string): Promise<string[]> {
  const tool = await internalsOf(account)
    .backend.syncTool?.()
    .catch(() => null);
  if (!tool) return [];
  return [
    `${tool} syncs this account. If its config does not create ${mailbox} on the server, mail moved there leaves the server and stays only on this computer.`,
  ];
}

/** Rules and snoozes know their mailboxes by name. */
function followRename(account: Account, from: string, to: string, delimiter: string): void {
  const { rules, snoozes, transaction } = internalsOf(account).state;
  const renamed = (name: string) =>
    (name + delimiter).startsWith(from + delimiter) ? to + name.slice(from.length) : name;
  transaction(() => {
    for (const { id, account: key, destination } of rules.all())
      if (key === account.key && destination) rules.redirect(id, renamed(destination));
    const own = snoozes.waiting().filter((each) => each.account === account.key);
    snoozes.save(
      own.map((each) => ({ ...each, origin: renamed(each.origin), mailbox: each.mailbox && renamed(each.mailbox) })),
    );
  });
}

export async function changeMailbox(account: Account, asked: MailboxOperation, undoes?: string): Promise<Change> {
  const writer = new Writer(account);
  const { changes } = internalsOf(account).state;
  const before = await account.reader.mailboxes({ fresh: true });
  const mailbox =
    asked.kind === "create"
      ? freeName(before, asked.mailbox)
      : ordinary(account, before, asked.mailbox, undoes !== undefined);
  const newName =
    asked.kind === "rename"
      ? freeName(
          before.filter(({ name }) => name !== mailbox),
          asked.newName,
        )
      : mailbox;
  const id = changes.begin(
    account.key,
    asked.kind === "rename" ? { ...asked, mailbox, newName } : { ...asked, mailbox },
    undoes,
  );
  try {
    if (asked.kind === "create") await writer.createMailbox(mailbox);
    else if (asked.kind === "rename") await writer.renameMailbox(mailbox, newName);
    else await writer.deleteMailbox(mailbox);
  } catch (error) {
    if (!isUnsure(toFailure(error))) changes.finish(id, "", 0);
    throw error;
  }
  const result = {
    create: `Created the mailbox ${mailbox}.`,
    rename: `Renamed the mailbox ${mailbox} to ${newName}.`,
    delete: `Deleted the empty mailbox ${mailbox}.`,
  }[asked.kind];
  quietly(() => changes.finish(id, result, 1));
  if (asked.kind === "rename") quietly(() => followRename(account, mailbox, newName, delimiterOf(before)));
  const warnings = asked.kind === "create" ? await syncWarnings(account, mailbox) : [];
  return { result, changed: 1, failed: [], undoId: id, warnings };
}
