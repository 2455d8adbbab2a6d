import { expect, test } from "vitest";
import { HELEN, subjects, triageFixture } from "../../../test/support/triage.ts";

test("on a busy day, the lists hold what shows a need, and the rest gets a line", async () => {
  const { got, sent, call } = await triageFixture();
  await sent(30, "Costs");
  for (let n = 0; n < 8; n++) await got(1, "Ask", { from: `p${n}@else.example`, text: "Can you come?" });
  const helen = (subject, text, more = {}) => got(2, subject, { from: HELEN, text, ...more });
  await helen("Stuck", "Thanks for the plans. The printer is still waiting for the logo.");
  await helen("Unknown words", "Þú gleymdir lyklunum hjá mér.");
  await helen("Praise", "Vielen Dank, der Abend war wunderbar.");
  await helen("Handed over", "The minutes are attached.");
  await helen("Circular", "Dear all,\n\nPlease keep the gate shut.");
  await helen("Dated circular", "Dear all,\n\nPlease return the form by Friday.");
  const pitch = "I noticed your site. We help studios get more leads. Worth a chat?";
  await got(5, "Pitch", { id: "<p@x>", from: "kyle@rank.example", text: pitch });
  await got(3, "Re: Pitch", { from: "kyle@rank.example", parents: ["<p@x>"], text: "Does Tuesday suit?" });
  await got(3, "Customer", {
    from: "ida@firm.example",
    text: "I came across your site. Open to a call about a quote?",
  });
  await sent(4, "Photos", { text: "Here are the photos from the opening, which turned out rather nicely." });
  await sent(4, "Boiler", { to: "bo@else.example", text: "Das Ersatzteil fehlt." });

  const { needs_reply, awaiting_reply, other } = await call("get_overview");
  expect(
    subjects(needs_reply)
      .filter((each) => each !== "Ask")
      .sort()
      .join(),
  ).toBe("Customer,Dated circular,Stuck,Unknown words");
  expect(subjects(awaiting_reply)).toEqual(["Boiler"]);
  expect(subjects(other).sort().join()).toBe("Circular,Handed over,Photos,Praise,Re: Pitch");
});

test("a notice counts by its deadline, task or consequence, and a receipt in another language does not", async () => {
  const { got, call } = await triageFixture();
  const notice = (name, subject, text) => got(1, subject, { from: `noreply@${name}.example`, text });
  await notice("pay", "Case 41", "Evidence is accepted until 12 January, otherwise the charge stands.");
  await notice("vero", "Selvitys", "Vastaa viimeistään 8.1.");
  await notice("banki", "Tilkynning", "Kortinu var lokað.");
  await notice("junat", "Kuitti matkastasi", "Helsinki-Tampere 24,90 €.");
  await notice("app", "Votre code de connexion", "Il expire dans 10 minutes.");
  await notice("desk", "Ticket 7", "We will respond within ten working days.");
  const headers = { "X-SES-Outgoing": "2026.12.01-192.0.2.7" };
  await got(1, "Parcel", { from: "Parcelway <tracking@way.example>", headers, text: "Did the driver smile?" });
  const { attention, needs_reply } = await call("get_overview");
  expect(subjects(attention).sort()).toEqual(["Case 41", "Selvitys", "Tilkynning"]);
  expect(needs_reply).toEqual([]);
});

test("a contact's name at a new address is suspect when it talks of money, even if it asks nothing", async () => {
  const { got, sent, call } = await triageFixture();
  await sent(30, "Costs");
  await got(1, "Details", { from: "Helen Brandt <hb@else.example>", text: "Our new bank details are attached." });
  await got(1, "Lunch", { from: "Helen Brandt <helen@home.example>", text: "Are you free on Friday?" });
  const cautions = [expect.stringContaining("name of your contact")];
  expect(await call("get_overview")).toMatchObject({
    needs_reply: [{ subject: "Lunch", cautions }],
    attention: [],
    suspect: [{ subject: "Details", cautions }],
  });
});

test("strangers' talk on a list at the user's domain needs no reply, unlike a question that is left open", async () => {
  const { got, call } = await triageFixture();
  for (let n = 0; n < 8; n++) await got(1, "Ask", { from: `p${n}@else.example`, text: "Can you come?" });
  const headers = { "List-Id": "<users.example.org>", "List-Post": "<mailto:users@example.org>" };
  const list = { to: "users@example.org", headers, text: "How is it installed?" };
  await got(3, "Taken up", { ...list, id: "<q@x>", from: "al@one.example" });
  await got(2, "Re: Taken up", { ...list, parents: ["<q@x>"], from: "bo@two.example", text: "On which system?" });
  await got(2, "Left open", { ...list, from: "cy@three.example" });
  expect(subjects((await call("get_overview")).needs_reply).slice(8)).toEqual(["Left open"]);
});

test("lines give way so that a first page with long texts stays under 10 kB with --brief", async () => {
  const { got, call } = await triageFixture({ args: ["--brief"] });
  const text = "Накладная за декабрь по второму складу лежит у бухгалтера. ".repeat(4);
  for (let n = 0; n < 30; n++) await got(1, `Склад ${n}`, { from: `p${n}@else.example`, text });
  const overview = await call("get_overview");
  expect(overview.needs_reply.length).toBeGreaterThan(8);
  expect(overview.other.length).toBeGreaterThanOrEqual(4);
  expect(Buffer.byteLength(JSON.stringify(overview))).toBeLessThan(10_000);
});
