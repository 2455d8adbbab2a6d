import { type Mailbox, ROLES, type Role, type RoleOverrides } from "../mail/mailbox.ts";
import { fold } from "../mail/query/fold.ts";

type Candidate = Omit<Mailbox, "role">;

/** The usual names of each role's folder, likeliest first. */
const NAMES: Record<Role, string> = {
  inbox: "",
  sent:
    "Sent|Sent Items|Sent Messages|Sent Mail|Gesendet|Gesendete Elemente|Gesendete Objekte|Envoyés|Éléments envoyés|" +
    "Messages envoyés|Enviados|Elementos enviados|Itens enviados|Enviadas|Posta inviata|Inviata|Verzonden|" +
    "Verzonden items|Skickat|Sendt|Wysłane|Elementy wysłane|已发送|已发送邮件|寄件備份|送信済み|送信済みアイテム|보낸편지함|" +
    "Отправленные",
  drafts:
    "Drafts|Draft|Entwürfe|Brouillons|Borradores|Rascunhos|Bozze|Concepten|Utkast|Kladder|Wersje robocze|草稿箱|草稿|" +
    "下書き|임시보관함|Черновики",
  archive: "Archive|Archives|Archiv|Archivo|Arquivo|Archivio|Archief|Arkiv|Archiwum|存档|归档|封存|アーカイブ|Архив",
  trash:
    "Trash|Deleted Items|Deleted Messages|Papierkorb|Gelöschte Elemente|Gelöschte Objekte|Gelöscht|Corbeille|" +
    "Éléments supprimés|Papelera|Elementos eliminados|Lixeira|Itens excluídos|Cestino|Posta eliminata|Prullenbak|" +
    "Verwijderde items|Papperskorg|Kosz|已删除|已删除邮件|垃圾桶|ゴミ箱|ごみ箱|削除済みアイテム|휴지통|Корзина|Удалённые|Bin",
  junk:
    "Junk|Spam|Junk Email|Junk E-mail|Junk Mail|Bulk Mail|Junk-E-Mail|Spamverdacht|Indésirables|Courrier indésirable|" +
    "Correo no deseado|Lixo eletrônico|Posta indesiderata|Ongewenste e-mail|Skräppost|垃圾邮件|垃圾郵件|迷惑メール|스팸편지함|" +
    "Спам|Нежелательная почта",
};

/** The name without a provider's prefix. `Clients/Archive` keeps its parent: it is the user's own folder. */
function unprefixed({ name, delimiter }: Candidate): string {
  const prefix = ["INBOX", "[Gmail]", "[Google Mail]"].find((p) => delimiter && name.startsWith(p + delimiter));
  return prefix ? name.slice(prefix.length + delimiter.length) : name;
}

function bySetting(free: Candidate[], wanted: string | undefined): Candidate | undefined {
  if (!wanted) return undefined;
  return (
    free.find((mailbox) => mailbox.name === wanted) ??
    free.find((mailbox) => fold(mailbox.name) === fold(wanted)) ??
    free.find((mailbox) => fold(unprefixed(mailbox)) === fold(wanted))
  );
}

function byName(free: Candidate[], role: Role): Candidate | undefined {
  const shallowFirst = free.toSorted((a, b) => a.name.length - b.name.length);
  const names = shallowFirst.map((mailbox) => fold(unprefixed(mailbox)));
  const name = fold(NAMES[role])
    .split("|")
    .find((known) => names.includes(known));
  return name ? shallowFirst[names.indexOf(name)] : undefined;
}

function byAttribute(free: Candidate[], role: Role): Candidate | undefined {
  const attributes = role === "junk" ? ["\\junk", "\\spam"] : [`\\${role}`];
  const marked = free.filter((mailbox) => mailbox.flags.some((flag) => attributes.includes(flag.toLowerCase())));
  return byName(marked, role) ?? marked[0];
}

/**
 * Gives each role to at most one mailbox: by the user's setting, then by attribute, then by name.
 * A setting that names no mailbox leaves its role empty, so that mail never goes to a folder the user ruled out.
 */
export function assignRoles(mailboxes: Candidate[], overrides: RoleOverrides): Mailbox[] {
  const roles = new Map<Candidate, Role>();
  const assign = (wanted: readonly Role[], pick: (free: Candidate[], role: Role) => Candidate | undefined) => {
    for (const role of wanted) {
      if ([...roles.values()].includes(role)) continue;
      const free = mailboxes.filter((mailbox) => mailbox.kind !== "container" && !roles.has(mailbox));
      const found = pick(free, role);
      if (found) roles.set(found, role);
    }
  };
  const unset = ROLES.filter((role) => !overrides[role]);
  assign(ROLES, (free, role) => bySetting(free, overrides[role] || (role === "inbox" ? "INBOX" : undefined)));
  assign(unset, byAttribute);
  assign(unset, byName);
  return mailboxes.map((mailbox) => ({ ...mailbox, role: roles.get(mailbox) ?? null }));
}
