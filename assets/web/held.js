import { call, get } from "./api.js";
import { count, h, inert, time } from "./dom.js";

function size(bytes) {
  if (bytes < 1024) return count(bytes, "byte");
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}

/** The address comes first and stands out, since a name can claim to be anyone. */
function person({ name, address }) {
  const halves = address.split(/(?=@)/).flatMap((half) => [h("wbr"), inert(half)]);
  return h("li", {}, h("bdi", { className: "address", dir: "ltr" }, halves), " ", name && inert(name, "quiet"));
}

function fileButton(id, { name, mimeType, size: bytes }, index, tell) {
  async function save() {
    const href = URL.createObjectURL(await (await call(`held/${id}/files/${index}`)).blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  const onclick = () => save().catch((error) => tell({ ok: false, result: error.message }));
  const label = [inert(name), " ", h("span", { className: "quiet" }, size(bytes))];
  return h("li", {}, h("button", { className: "file", title: `Download this ${mimeType} file`, onclick }, label));
}

function contents({ id, account, created, expires, subject, people, text, html, files }, tell) {
  const row = (label, items) => [h("dt", {}, label), h("dd", {}, h("ul", {}, items))];
  const attached = files.map((file, index) => fileButton(id, file, index, tell));
  return [
    h(
      "header",
      {},
      h("h3", { id: `subject-${id}` }, inert(subject || "(no subject)")),
      h("p", { className: "quiet" }, inert(account), " · held ", time(created), " · expires ", time(expires)),
    ),
    h(
      "dl",
      {},
      people.flatMap(([label, list]) => row(label, list.map(person))),
      attached.length > 0 && row("Files", attached),
    ),
    h("div", { className: "text" }, text.trim() ? inert(text) : h("span", { className: "quiet" }, "(no text)")),
    html !== null &&
      h(
        "details",
        { open: true },
        h("summary", {}, "HTML source: most recipients will see this version"),
        h("pre", {}, inert(html)),
      ),
  ].filter(Boolean);
}

/** A message can be approved only once all of it is on the page. One that cannot be shown can still be rejected. */
export function heldCard(id, { act, tell }) {
  const card = h("article", { className: "panel" }, h("p", { className: "text quiet" }, "Loading…"));
  const button = (verb, label) =>
    h("button", { className: verb, onclick: () => act(`held/${id}/${verb}`, card, "held-title") }, label);
  const footer = (...children) => h("footer", {}, children);

  get(`held/${id}`).then(
    (mail) => {
      const recipients = mail.people.filter(([label]) => ["To", "Cc", "Bcc"].includes(label));
      const addresses = new Set(recipients.flatMap(([, list]) => list.map(({ address }) => address.toLowerCase())));
      const approve = button("approve", `Approve and send to ${count(addresses.size, "recipient")}`);
      card.replaceChildren(...contents(mail, tell), footer(button("reject", "Reject"), approve));
      card.setAttribute("aria-labelledby", `subject-${id}`);
    },
    (error) => {
      // Without its key, the next poll makes the card again.
      if (!error.status) card.key = null;
      const why = h("p", { className: "text bad" }, "This message cannot be shown. ", inert(error.message));
      card.replaceChildren(why, footer(button("reject", "Reject")));
    },
  );
  return card;
}
