import { expect, test } from "vitest";
import { message } from "../../../../test/support/messages.ts";
import { parseMessage } from "../../mime/parse.ts";
import { namePattern } from "./addressee.ts";
import { gistOf } from "./gist.ts";

const name = namePattern(["Maya Chen", "森田 健"]);
const gist = async (text, fields = {}) => gistOf(await parseMessage(message({ text, ...fields })), name);
const shared = { to: "Raj Patel <raj@example.net>", cc: "Maya Chen <me@example.org>" };

test.each([
  "Can you come on Friday?",
  "Please send the plans by Friday.",
  "Bitte schicken Sie mir den Plan.",
  "Ehditkö hakea trailerin lauantaina?",
  "متى تصلون إلى دبي؟",
  "在庫数を確認してください。",
  "Free on Friday?😊",
])("it finds the sentence that asks: %s", async (asks) => {
  expect((await gist(`Hi,\n\nHow are you?\n\n${asks}\n\nAda`)).asks).toBe(asks);
});

test.each([
  "Done.\n\nOn Mon, 1 Jan 2024, Bo <bo@example.net> wrote:\n> Can you fix it?",
  "Done.\n\n-----Original Message-----\nFrom: Bo\nSent: Monday\nTo: Ada\nSubject: It\n\nCan you fix it?",
  "Done.\n\n-- \nHave you seen our new shop?",
  "Done.\n\nIf you are not the intended recipient, stop. Please delete it.",
  "Please find attached the plans. Let me know if you need anything.",
  "Please pass on our thanks to the team. How do you do it?!",
  "It is at https://example.com/plans?",
  "All went well.\n\nAda Lang | Director\nLang Ltd | Need a quote? Call 01632 960001",
  "It is done.\n\nKind regards\nAda\n\nWe never change our bank details. Please call us before you pay.",
])("a quote, a signature or a courtesy asks nothing: %j", async (text) => {
  expect((await gist(text)).asks).toBeNull();
});

test.each([
  "Done.\n\nKind regards\nAda\n\nPS Can you come on Friday?",
  "Hi Maya,\n\nThanks!\n\nCan you come on Friday?\n\nAda",
])("what follows thanks or stands in a postscript still asks: %j", async (text) => {
  expect((await gist(text)).asks).toContain("Can you come on Friday?");
});

test.each([
  ["Raj, it starts on Monday.\nMaya, can you approve it?", { byName: true }],
  ["Hi Raj and Maya,\n\nCould you both sign?", { byName: true }],
  ["Raj, it is late. Can Maya approve it today?", { byName: true }],
  ["@Maya could you approve it?", { byName: true }],
  ["森田さん、在庫数を確認してください。", { byName: true }],
  ["Raj, kiitos.\n\nMaya: tarvitsen kuitit perjantaina.", { asks: null, callsUser: true }],
  ["Raj, can you send Maya the plans?", { asks: null, forOthers: true }],
  ["Hi Raj,\n\nIt is late. Could you send it to Maya?", { asks: null, forOthers: true }],
])("it tells whom a request is put to: %j", async (text, expected) => {
  expect(await gist(text, shared)).toMatchObject(expected);
});

test.each([
  ["I'll send the quote on Monday.", true],
  ["Let me put one together and get it to you.", true],
  ["I will dig out the figures by Friday, if that suits.", true],
  ["Mañana te mando el recibo.", true],
  ["Je te l'envoie jeudi.", true],
  ["I'll be there on Monday.", false],
  ["I'll send a copy if you like.", false],
  ["Te mando el recibo.", false],
  ["Shall I say I'll send it?", false],
])("whether the user promises something in %j: %s", async (text, promises) => {
  expect(gistOf(await parseMessage(message({ text }))).promise).toBe(promises ? text : null);
});

test.each([
  ["The minutes are attached. Thanks for coming.", true],
  ["Grazie mille per ieri sera. A presto!", true],
  ["The order has arrived, but two boxes were crushed.", false],
  ["The report is done. It goes out on your nod.", false],
  ["Here is the second draft.", false],
  ["Hei, kuva liitteenä. Palauta se minulle pian. Kiitos!", false],
])("whether %j is only a remark: %s", async (text, remarks) => {
  expect(await gist(text)).toMatchObject({ remarks });
});

test.each([
  ["I came across your work and was impressed. Could we have a quick call?", false],
  ["I came across your work. We help studios like yours. Could we have a quick call?", true],
  ["Who is the best person to speak to about temps?", true],
  ["We provide housing and need a portal. What are your rates?", false],
])("whether %j has two parts of a sales pitch: %s", async (text, sells) => {
  expect((await gist(text)).pitchParts >= 2).toBe(sells);
});

test.each([
  ["Oui, je te la prépare demain.", true],
  ["Ik zoek het morgen voor je uit.", true],
  ["Ich bin morgen im Büro.", false],
])("whether the answer %j promises something in the present tense: %s", async (text, promises) => {
  expect(gistOf(await parseMessage(message({ text, parents: ["<q@x>"] }))).promise).toBe(promises ? text : null);
});
