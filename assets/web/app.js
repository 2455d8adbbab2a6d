import { call, get } from "./api.js";
import { byId, h, inert, reconcile, refreshTimes } from "./dom.js";
import { heldCard } from "./held.js";
import { accountRow, activityRow } from "./rows.js";

const POLL_MS = 2_000;
const NOTICE_MS = 8_000;
const SHIFT_MS = 600;
const main = document.querySelector("main");
let noticeTimer;
let shiftTimer;
let latest = 0;

/** Good news fades; bad news stays until it is dismissed. */
function tell({ ok, result, notes = [] }) {
  const notice = byId("notice");
  const dismiss = () => notice.replaceChildren();
  clearTimeout(noticeTimer);
  if (ok && notes.length === 0) noticeTimer = setTimeout(dismiss, NOTICE_MS);
  const lines = [result, ...notes].map((line) => h("p", {}, inert(line)));
  notice.classList.toggle("failed", !ok);
  notice.replaceChildren(h("div", {}, lines), h("button", { onclick: dismiss }, "Dismiss"));
}

/** Focus goes to the section's heading, so that a second Enter cannot decide the next message. */
async function act(path, row, heading) {
  const buttons = [...row.querySelectorAll("button")];
  for (const button of buttons) button.disabled = true;
  row.ariaBusy = "true";
  byId(heading).focus({ preventScroll: true });
  try {
    tell(await (await call(path, "POST")).json());
  } catch (error) {
    const unsure = "Postwright did not answer, so this may or may not have been done. Check Activity once it is back.";
    tell({ ok: false, result: error.status ? error.message : unsure });
  }
  await refresh();
  row.ariaBusy = "false";
  for (const button of buttons) button.disabled = false;
}

/** When a message goes, another slides under the pointer. A click meant for the first must not approve the second. */
function guardAgainstShift() {
  byId("held").inert = true;
  clearTimeout(shiftTimer);
  shiftTimer = setTimeout(() => {
    byId("held").inert = false;
  }, SHIFT_MS);
}

function show({ held, activity, accounts, warnings }) {
  if (reconcile(byId("held"), held, (id) => heldCard(id, { act, tell }))) guardAgainstShift();
  reconcile(byId("activity"), activity, (entry) => activityRow(entry, { act }));
  reconcile(byId("accounts"), accounts, accountRow);
  reconcile(byId("warnings"), warnings, (warning) => h("li", {}, inert(warning)));
  for (const name of ["held", "activity", "accounts"]) byId(`${name}-empty`).hidden = !byId(name).hidden;
  Object.assign(byId("held-count"), { textContent: held.length, hidden: held.length === 0 });
  document.title = held.length > 0 ? `(${held.length}) Postwright` : "Postwright";
  refreshTimes();
  main.hidden = false;
}

function explain({ status, message }) {
  const command = h("code", {}, "postwright ui");
  if (status === 401)
    return ["This page is locked.", "Open the link that ", command, " printed. It is new at each start."];
  if (!status) return ["Postwright is not answering.", "If it has stopped, run ", command, " and open the new link."];
  return ["Something went wrong.", inert(message)];
}

async function refresh() {
  const turn = ++latest;
  const [state, error] = await get("state").then(
    (value) => [value, null],
    (reason) => [null, reason],
  );
  if (turn !== latest) return;
  const trouble = byId("trouble");
  if (state) show(state);
  else if (trouble.hidden || trouble.cause !== error.message) {
    const [title, ...rest] = explain(error);
    trouble.replaceChildren(h("strong", {}, title), ...rest);
    trouble.cause = error.message;
  }
  trouble.hidden = !error;
  main.inert = Boolean(error);
}

async function poll() {
  await refresh().finally(() => setTimeout(poll, POLL_MS));
}
poll();
