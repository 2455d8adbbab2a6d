export const ROLES = ["inbox", "sent", "drafts", "archive", "trash", "junk"] as const;
export type Role = (typeof ROLES)[number];
export type RoleOverrides = Partial<Record<Role, string>>;

export interface Mailbox {
  /** The full path. The inbox is `INBOX` on every provider and in every language. */
  name: string;
  delimiter: string;
  flags: string[];
  /** At most one mailbox has each role. */
  role: Role | null;
  /**
   * - `store` holds messages, and is synced.
   * - `label` shows messages of a store, which name it in their `mailboxes`.
   * - `mirror` repeats messages without their stores saying so. It is read only when asked for by name.
   * - `container` holds only other mailboxes.
   */
  kind: "store" | "label" | "mirror" | "container";
  total?: number;
  unread?: number;
}
