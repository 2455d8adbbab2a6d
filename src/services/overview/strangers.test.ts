import { expect, test } from "vitest";
import { appFixture } from "../../../test/support/app-fixture.ts";
import { bounceOf, HELEN, subjects, triageFixture } from "../../../test/support/triage.ts";

async function busyDay() {
  const fixture = await triageFixture();
  await fixture.sent(30, "Costs");
  for (let n = 0; n < 8; n++) await fixture.got(1, "Ask", { from: `p${n}@gmail.example`, text: "Can you come?" });
  const overview = async () => {
    const lists = await fixture.call("get_overview");
    return { ...lists, asked: subjects(lists.needs_reply).filter((each) => each !== "Ask") };
  };
  return { ...fixture, overview };
}

test("an unknown firm's bare question gets a line, and a sign of an enquiry makes it an entry", async () => {
  const { got, overview } = await busyDay();
  const text = "Við seljum nýja lausn fyrir lítil fyrirtæki um allt land. Má ég kynna hana?";
  await got(1, "Cold", { from: "jon@lausn.example", text });
  await got(1, "Private", { from: "jon@gmail.example", text });
  await got(1, "Known firm", { from: "jon@northgate.example", text });
  await got(1, "Opened", { from: "ari@skoli.example", text, flags: ["\\Seen"] });
  await got(1, "Short", { from: "ulf@bank.example", text: "Kemur þú?" });
  await got(1, "Buyer", {
    from: "eva@hotel.example",
    text: "Our hotel by the harbour reopens in the spring. What is the price of forty chairs?",
  });
  const { asked, other } = await overview();
  expect(asked.sort().join()).toBe("Buyer,Known firm,Opened,Private,Short");
  expect(other).toMatchObject([{ subject: "Cold", says: "Má ég kynna hana?" }]);
});

test("cheer, small talk, a denied request and an advertisement's deadline need nothing", async () => {
  const { got, overview } = await busyDay();
  await got(1, "Cheer", { from: HELEN, text: "Wiza przyznana wczoraj rano! Dziękuję za pomoc. Wszystkiego dobrego!" });
  await got(1, "Done", { from: HELEN, text: "All are in. Nothing you need to do." });
  await got(1, "Merry Christmas", { from: HELEN, text: "Where did the year go?" });
  await got(1, "Hours", { from: HELEN, text: "38 this week" });
  await got(1, "Works", {
    from: "notices@net.example",
    headers: { "Auto-Submitted": "auto-generated" },
    text: "No customer action is required.",
  });
  await got(1, "Happy birthday", { from: HELEN, text: "Is the cake for us?" });
  await got(1, "Flights", { from: "offers@air.example", text: "Book by midnight." });
  const { asked, attention } = await overview();
  expect([...asked, ...attention]).toEqual(["Happy birthday"]);
});

test("a read note or a rare notice that shows no need is an entry only in an unfamiliar language", async () => {
  const { got, overview } = await busyDay();
  const read = { from: HELEN, flags: ["\\Seen"] };
  await got(1, "Piscina", { ...read, text: "Ya está puesta la lona." });
  await got(1, "Lyklar", { ...read, text: "Þú gleymdir lyklunum hjá mér." });
  await got(1, "TPV", { from: "noreply@caja.example", text: "Hemos abonado 540 €." });
  await got(1, "Kort", { from: "noreply@banki.example", text: "Kortinu var lokað." });
  expect(await overview()).toMatchObject({ asked: ["Lyklar"], attention: [{ subject: "Kort" }] });
});

test("a stranger who asks for account details is suspect, and a contact is not", async () => {
  const { got, overview } = await busyDay();
  const text = "Please confirm your bank details.";
  await got(1, "Refund", { from: "refunds@tax.example", text });
  await got(2, "Task", { from: "boss@gmail.example", text: "I need gift cards bought, discreetly." });
  await got(1, "Fee", { from: HELEN, text });
  expect(await overview()).toMatchObject({ asked: ["Fee"], suspect: [{ subject: "Refund" }, { subject: "Task" }] });
});

test("an answer that names a later day may be a promise, unless the day was asked for", async () => {
  const { got, sent, call } = await triageFixture();
  const text = "Doślę w poniedziałek.";
  await got(5, "Statement", { id: "<s@x>", from: HELEN, text: "Podeśle Pani wyciąg?" });
  await sent(4, "Re: Statement", { parents: ["<s@x>"], text });
  await got(5, "Visit", { id: "<v@x>", from: HELEN, text: "Poniedziałek czy wtorek?" });
  await sent(4, "Re: Visit", { parents: ["<v@x>"], text: "Wolę poniedziałek." });
  expect((await call("get_overview")).promised).toMatchObject([{ promise: text }]);
});

test("the user's mail to leave a list is neither a wait nor a line", async () => {
  const { sent, call } = await triageFixture();
  await sent(3, "unsubscribe", { to: "u-81f@news.example", text: "unsubscribe" });
  await sent(3, "81f", { to: "unsubscribe@news.example", text: "Please take me off." });
  expect(await call("get_overview")).toMatchObject({ awaiting_reply: [], other: [] });
});

test("a search for bounces that could not cover a mailbox says so", async () => {
  const { call, receive, breakSearchOf } = await appFixture();
  await call("send_email", { recipients: "okoro@council.example", subject: "Tender", body: "Here it is." });
  await receive(bounceOf("okoro@council.example"));
  expect((await call("get_activity")).warnings).toEqual([]);
  await breakSearchOf("Trash");
  expect((await call("get_activity")).warnings).toEqual([expect.stringMatching(/bounce may have been missed. Trash/)]);
});
