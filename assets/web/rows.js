import { count, h, inert, time } from "./dom.js";

const STATUSES = {
  sent: ["Sent", "good"],
  partial: ["Partly sent", "warn"],
  unknown: ["Unknown", "warn"],
  sending: ["Sending", "warn"],
  failed: ["Failed", "bad"],
  rejected: ["Rejected"],
  expired: ["Expired"],
  done: ["Changed"],
  undone: ["Undone"],
  unfinished: ["Unfinished", "warn"],
};

const TYPES = {
  imap: "IMAP",
  microsoft365: "Microsoft 365",
  "apple-mail": "Apple Mail",
  maildir: "Maildir",
  demo: "Demo mailbox",
};

const MODES = {
  read: "Reads only",
  draft: "Drafts, never sends",
  ask: "Asks before sending",
  send: "Sends without asking",
};

const badge = (label, tone = "") => h("span", { className: `badge ${tone}` }, label);
const quiet = (...children) => h("p", { className: "quiet" }, ...children);

export function activityRow({ kind, status, time: when, account, result, subject, recipients, undo_id }, { act }) {
  const sent = kind === "send";
  const undo = () => act(`changes/${undo_id}/undo`, row, "activity-title");
  const row = h(
    "li",
    {},
    badge(...(STATUSES[status] ?? [status])),
    h(
      "div",
      {},
      h("p", { className: sent ? "title" : "" }, inert(sent ? subject || "(no subject)" : result)),
      sent && ["partial", "unknown", "failed"].includes(status) && h("p", {}, inert(result)),
      quiet(sent && ["To ", inert(recipients.join(", ")), " · "], inert(account), " · ", time(when)),
    ),
    undo_id && h("button", { onclick: undo, ariaLabel: `Undo: ${result}` }, "Undo"),
  );
  return row;
}

function syncState(index) {
  if (!index) return [badge("No index"), quiet("Every search asks the provider.")];
  const { messages, expected, complete, lastSync, problem } = index;
  const held = quiet(count(messages, "message"), lastSync && [" · checked ", time(lastSync)]);
  if (problem) return [badge("Needs attention", "bad"), h("p", { className: "bad" }, inert(problem)), held];
  if (complete) return [badge("Up to date", "good"), held];
  const known = expected > 0 && { max: expected, value: messages };
  return [
    badge("Syncing", "warn"),
    h("progress", { ariaLabel: "Sync progress", ...known }),
    quiet(known ? `${messages.toLocaleString("en")} of ${count(expected, "message")}` : "Counting messages…"),
  ];
}

export function accountRow({ name, address, type, mode, canSend, index }) {
  const [state, ...details] = syncState(index);
  const rights = canSend || mode === "read" || mode === "draft" ? MODES[mode] : "Cannot send";
  return h(
    "li",
    {},
    h("header", {}, h("h3", {}, inert(name)), state),
    address && h("p", {}, inert(address)),
    quiet(`${TYPES[type]} · ${rights}`),
    details,
  );
}
