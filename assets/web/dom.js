/** Children are nodes or text, never markup. */
export function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const byId = (id) => document.getElementById(id);

/** Controls and invisible formatting, but for tabs, line feeds and the joiners and selector that emoji and Persian need. */
const UNSEEN = /((?![\t\n]|\u200c|\u200d|\ufe0f)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;

/** A stranger's text. It cannot reorder what stands beside it, and nothing in it is hidden. */
export function inert(text, className = "") {
  const element = h("bdi", { className });
  for (const [index, piece] of text.replaceAll("\r\n", "\n").split(UNSEEN).entries()) {
    if (index % 2 === 0) element.append(piece);
    else {
      const code = piece.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
      element.append(h("mark", { title: "An invisible character" }, `U+${code}`));
    }
  }
  return element;
}

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

function relative(date) {
  const ahead = new Date(date) - Date.now();
  const [unit, size] = UNITS.find(([, length]) => Math.abs(ahead) >= length) ?? [];
  return unit ? new Intl.RelativeTimeFormat("en").format(Math.round(ahead / size), unit) : "just now";
}

export function time(value) {
  const date = new Date(value);
  return h("time", { dateTime: date.toISOString(), title: date.toLocaleString() }, relative(date));
}

export function refreshTimes() {
  for (const element of document.querySelectorAll("time")) {
    const text = relative(element.dateTime);
    if (element.textContent !== text) element.textContent = text;
  }
}

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Makes the list show these items. Rows that have not changed are left alone, so that focus and selection survive
 * each poll. Answers whether any row went.
 */
export function reconcile(list, items, render) {
  const keys = items.map((item) => JSON.stringify(item));
  const stale = [...list.children].filter((row) => !keys.includes(row.key));
  for (const row of stale) row.remove();
  for (const [index, key] of keys.entries()) {
    const row = list.children[index];
    if (row?.key !== key) list.insertBefore(Object.assign(render(items[index]), { key }), row ?? null);
  }
  while (list.children.length > items.length) list.lastElementChild.remove();
  list.hidden = items.length === 0;
  return stale.length > 0;
}
