import { Failure } from "../../failure.ts";
import type { Backend } from "../backend.ts";
import { attempt, gone, notFound } from "../outcome.ts";
import { readInto } from "../waves.ts";
import { Changes } from "./changes.ts";
import { saveDraft } from "./drafts.ts";
import { find } from "./find.ts";
import { createMailbox, renameMailbox } from "./manage.ts";
import { erase, move, setFlags } from "./organise.ts";
import type { Scripting } from "./osascript.ts";
import { readRaw, readStored } from "./read.ts";
import { placementOf, type Store } from "./store.ts";

/** Reads Mail's store, which Mail need not be running for, and changes it only by asking Mail. */
export function createAppleBackend(store: Store, scripting: Scripting): Backend {
  const changes = new Changes(store);
  return {
    capabilities: { local: true, renumbersDrafts: true },

    mailboxes: async (options) => store.mailboxes(options?.counts ?? false),
    find: (mailbox, query, window) => find(store, mailbox, query, window),
    /** Mail's numbers are unique in the whole store, so the mailbox does not matter. */
    async byNumber(_mailbox, number) {
      const [row] = store.withIds([number]);
      return row?.box.folder === store.folder ? row.ref : null;
    },
    stat: async (refs) => store.at(refs).map((row) => (row ? placementOf(row) : null)),
    async fetch(refs, depth, wave) {
      const rows = store.at(refs);
      const outcomes = [];
      for (const [i, ref] of refs.entries()) {
        const row = rows[i];
        outcomes.push(
          row ? await attempt(() => readInto(wave, depth, () => readStored(store, row, depth))) : gone(ref),
        );
      }
      return outcomes;
    },
    async raw(ref) {
      const [row] = store.at([ref]);
      if (!row) throw notFound(ref);
      return readRaw(store, row);
    },
    changes: (mailbox, cursor) => changes.since(mailbox, cursor),

    setFlags: (refs, change) => setFlags(store, scripting, refs, change),
    move: (refs, from, to) => move(store, scripting, refs, from, to),
    erase: (refs) => erase(store, scripting, refs),
    append: (mailbox, message) => saveDraft(store, scripting, mailbox, message),
    createMailbox: (name) => createMailbox(store, scripting, name),
    renameMailbox: (name, newName) => renameMailbox(store, scripting, name, newName),
    async deleteMailbox() {
      const next = "Delete it in Mail, or give the account an imap table; see docs/apple-mail.md";
      throw new Failure("unsupported", "Mail's scripting cannot delete a mailbox", next);
    },

    close: async () => store.index.close(),
  };
}
