import { describe, expect, test } from "vitest";
import { appFixture } from "../../../test/support/app-fixture.ts";
import { DAY, daysAgo } from "../../../test/support/messages.ts";
import { bounceOf, HELEN, meeting, subjects, triageFixture } from "../../../test/support/triage.ts";

const asking = { text: "Can you call me?" };

describe.each(["full", "off"])("with index = %s", (index) => {
  async function open() {
    const fixture = await triageFixture({ account: { index } });
    async function overview(args = {}) {
      if (index === "full") await fixture.indexed();
      return fixture.call("get_overview", args);
    }
    return { ...fixture, overview };
  }

  test("what arrived is ranked by what it asks, and a forgery neither outranks nor hides it", async () => {
    const { got, sent, overview, call } = await open();
    await sent(8, "Costs", { id: "<c@x>" });
    await got(5, "Re: Costs", { from: HELEN, parents: ["<c@x>"], text: "Please send the fee by Monday." });
    const fake = { id: "<f@x>", from: "Helen Brandt <helen@northqate.example>", parents: ["<c@x>"], ...asking };
    await got(1, "RE: Costs", fake);
    const failed = { "Authentication-Results": "mx; dmarc=fail", "Reply-To": "helen@else.example" };
    await got(2, "Spoof", { id: "<s@x>", from: HELEN, headers: failed, ...asking });
    const copied = { from: "tom@build.example", to: "Raj <raj@build.example>", cc: "me@example.org" };
    await got(3, "Named in Cc", { ...copied, text: "Raj, it starts on Monday.\nMaya, can you approve it?" });
    await got(3, "Only copied", { ...copied, text: "Raj, can you send Maya the plans?" });
    await got(0, "Old Date", { date: daysAgo(30), ...asking });
    await got(9, "Future Date", { date: daysAgo(-300), ...asking });
    await got(40, "Future Date, long ago", { date: daysAgo(-300), ...asking });
    await got(60, "Flagged", { flags: ["\\Flagged"] });
    await got(60, "Flagged and answered", { flags: ["\\Flagged", "\\Answered"] });
    await got(4, "Finnish", { from: "mikko@posti.example", text: "Tarvitsen kuitit sinulta perjantaihin mennessä." });

    const { needs_reply, suspect } = await overview();
    expect(needs_reply[0]).toMatchObject({ subject: "Re: Costs", asks: "Please send the fee by Monday." });
    expect(subjects(needs_reply).sort().join()).toBe("Finnish,Flagged,Future Date,Named in Cc,Old Date,Re: Costs");
    expect(subjects(needs_reply).indexOf("Old Date")).toBeLessThan(subjects(needs_reply).indexOf("Future Date"));
    expect(suspect).toMatchObject([
      { subject: "RE: Costs", cautions: [expect.stringContaining("looks like"), expect.stringContaining("new to")] },
      { subject: "Spoof", cautions: [expect.stringContaining("DMARC"), expect.stringContaining("Replies go")] },
    ]);
    const { cautions } = suspect[1];
    expect((await call("get_emails_content", { email_ids: ["<s@x>"] })).emails).toMatchObject([{ cautions }]);
    expect((await call("search_emails", { query: "subject:spoof" })).emails).toMatchObject([{ cautions }]);
    expect((await call("get_thread", { email_id: "<s@x>" })).emails).toMatchObject([{ cautions }]);
    expect(await call("reply_email", { message_id: "<s@x>", body: "Yes." })).toMatchObject({ cautions });
    const draft = await call("create_draft", { reply_to_message_id: "<s@x>", body: "Yes." });
    expect(draft.warnings.join()).toContain("DMARC");
    // The draft must not make the forger a contact.
    expect((await call("find_contacts", { query: "helen" })).contacts.filter((each) => each.sent_count)).toHaveLength(
      1,
    );
    expect((await call("find_contacts", { query: "northqate" })).contacts).toMatchObject([
      { cautions: [expect.stringContaining("looks like"), expect.anything()] },
    ]);
  });

  test("it lists bounces, notices that need an action and open invitations", async () => {
    const { got, sent, overview, call } = await open();
    await sent(6, "Tender", { id: "<t@x>", to: "okoro@council.example", ...asking });
    await got(5.9, "Returned", bounceOf("okoro@council.example"));
    await got(2, "Payment failed", { from: "no-reply@cad.example" });
    await got(2, "Your invoice is overdue", { from: "billing@host.example" });
    await got(2, "Your receipt", { from: "no-reply@shop.example", text: "Thanks for the order. Need help? Call us." });
    await got(1, "Viesti", { from: "noreply@forms.example", headers: { "Reply-To": "olga@else.example" } });
    await got(3, "Statement", { from: "noreply@registry.example", text: "You must file it by the 18th." });
    await got(4, "Filing rejected", { from: "noreply@court.example" });
    const bulk = { from: "hello@shop.example", headers: { "List-Unsubscribe": "<https://shop.example/off>" } };
    await got(5, "About your plan", { ...bulk, text: "Your payment didn't go through." });
    await got(5, "Tips", { ...bulk, text: "What to do when an invoice is overdue. Ready?" });
    await got(9, "First time", { id: "<m@x>", from: HELEN, files: meeting("review", 3) });
    await got(4, "Moved", { from: HELEN, files: meeting("review", 5, { sequence: 1 }) });
    await got(30, "Long ahead", { from: HELEN, files: meeting("fair", 20) });
    await got(9, "Over", { from: HELEN, files: meeting("talk", -2) });
    await got(9, "Called off", { from: HELEN, files: meeting("lunch", 2) });
    await got(8, "Cancelled", { from: HELEN, files: meeting("lunch", 2, { sequence: 1, method: "CANCEL" }) });
    await got(9, "Accepted elsewhere", { from: HELEN, files: meeting("walk", 2) });
    await sent(8, "Accepted", { files: meeting("walk", 2, { method: "REPLY" }) });

    const { attention, invitations, needs_reply, awaiting_reply } = await overview();
    expect(subjects(attention).join()).toBe(
      "Returned,Viesti,Payment failed,Your invoice is overdue,About your plan,Statement,Filing rejected",
    );
    expect(subjects(invitations)).toEqual(["Moved", "Long ahead"]);
    expect([...needs_reply, ...awaiting_reply]).toEqual([]);
    const [old] = (await call("get_emails_content", { email_ids: ["<m@x>"] })).emails;
    expect(old.invitation).toMatchObject({ status: "replaced", replaced_by: invitations[0].email_id });

    const bounce = [{ address: "okoro@council.example", status: "failed", reason: "550 5.1.1 User unknown" }];
    const { emails } = await call("get_thread", { email_id: "<t@x>" });
    expect(emails).toMatchObject([{ email_id: attention[0].sent_email_id }, { kind: "bounce", bounce }]);
    const { contacts } = await call("find_contacts", { query: "okoro" });
    expect(contacts).toMatchObject([{ bounced: { email_id: attention[0].email_id, reason: bounce[0].reason } }]);
    const preview = await call("create_draft", { to: "okoro@council.example", subject: "Again", body: "Hello" });
    expect(preview.warnings.join()).toContain("User unknown");
  });

  test("it keeps the user's promises and waits until they are met", async () => {
    const { got, sent, overview } = await open();
    const promise = "I will send the plans on Monday.";
    await sent(5, "Open", { id: "<o@x>", text: promise });
    await sent(3, "Re: Open", { parents: ["<o@x>"], text: "Sorry, I am still working on the plans for you." });
    await sent(5, "Kept", { id: "<k@x>", to: "bo@else.example", text: promise });
    const files = [{ name: "plans.pdf", content: "x" }];
    await sent(1, "Re: Kept", { to: "bo@else.example", parents: ["<k@x>"], files });
    await sent(4, "Away", { id: "<a@x>", to: "cy@else.example", ...asking });
    await got(3.9, "Automatic reply: Away", { from: "cy@else.example", text: "I am back on 14 March." });
    await sent(6, "Ticket", { id: "<t@x>", to: "help@desk.example", ...asking });
    await got(5.999, "Re: Ticket", { from: "noreply@desk.example", parents: ["<t@x>"], text: "We have your mail." });

    const { promised, awaiting_reply } = await overview();
    expect(promised).toMatchObject([{ subject: "Open", promise }]);
    expect(awaiting_reply).toMatchObject([
      { subject: "Away", asks: asking.text, reason: expect.stringMatching(/4 days.*out-of-office.*14 March/) },
      { subject: "Ticket" },
    ]);
  });
});

test("answering a look-alike leaves the real question open, and a thanked answer closes one", async () => {
  const { got, sent, call } = await triageFixture();
  await sent(8, "Costs", { id: "<c@x>" });
  await got(5, "Re: Costs", { from: HELEN, parents: ["<c@x>"], ...asking });
  await got(4, "RE: Costs", { id: "<f@x>", from: "helen@northqate.example", parents: ["<c@x>"], ...asking });
  await sent(3, "Re: Costs", { to: "helen@northqate.example", parents: ["<c@x>", "<f@x>"] });
  const to = "me@example.org, bo@else.example";
  await got(3, "Keys", { id: "<k@x>", to, text: "Who has the keys?" });
  await got(2, "Re: Keys", { from: "bo@else.example", parents: ["<k@x>"], text: "They are in the shed." });
  await got(1, "Re: Keys", { to, parents: ["<k@x>"], text: "Thanks!" });
  expect((await call("get_overview")).needs_reply).toMatchObject([
    { sender: HELEN },
    { subject: "Keys", reason: expect.stringContaining("Someone else has written since") },
  ]);
});

test("pages join to the whole, and a checkpoint leaves only what is new", async () => {
  const { got, call, error } = await triageFixture();
  for (let n = 0; n < 30; n++) await got(1 + n / 10, `Question ${n}`, { from: `p${n}@else.example`, ...asking });
  const seen = [];
  for (let cursor: string | undefined; cursor !== null; ) {
    const page = await call("get_overview", { limit: 12, cursor });
    seen.push(subjects(page.needs_reply));
    cursor = page.next_cursor;
  }
  expect(seen.map(({ length }) => length)).toEqual([12, 12, 6]);
  expect(new Set(seen.flat()).size).toBe(30);

  const first = await call("get_overview");
  expect(first.warnings.join()).toContain("5 in needs_reply");
  expect(subjects(first.other)).toEqual([25, 26, 27, 28, 29].map((n) => `Question ${n}`));
  expect((await call("get_overview", { checkpoint: first.checkpoint })).needs_reply).toEqual([]);
  await got(0, "New", { date: daysAgo(30), ...asking });
  const second = await call("get_overview", { checkpoint: first.checkpoint });
  expect(subjects(second.needs_reply)).toEqual(["New"]);
  expect((await call("get_overview", { checkpoint: second.checkpoint })).needs_reply).toEqual([]);
  expect(await error("get_overview", { checkpoint: "yesterday" })).toMatch(/^invalid_argument: checkpoint/);
  expect(await error("get_overview", { cursor: "2" })).toMatch(/^invalid_argument: cursor/);
});

test("on a busy day, what is probably for information waits for the next page", async () => {
  const { got, call } = await triageFixture();
  for (let n = 0; n < 8; n++) await got(1, `Question ${n}`, { from: `p${n}@else.example`, ...asking });
  for (let n = 0; n < 5; n++) await got(n, "Wind", { from: "wind@weather.example", text: "Tuulta 14 m/s." });
  await got(1, "Deposit", { text: "I tried to pay the deposit but the bank says that the name is wrong." });
  const { needs_reply, next_cursor } = await call("get_overview");
  expect(subjects(needs_reply).slice(8)).toEqual(["Deposit"]);
  expect(subjects((await call("get_overview", { cursor: next_cursor })).needs_reply)).toEqual(Array(5).fill("Wind"));
});

test("what shows no need and is not plainly noise gets a line, once", async () => {
  const { got, sent, call } = await triageFixture();
  const service = { from: "cold@watch.example", headers: { "X-SES-Outgoing": "2026.12.01-192.0.2.7" } };
  for (let n = 0; n < 9; n++) await got(n / 2, `Report ${n}`, { ...service, text: "All is in range." });
  await got(6, "Door open", { ...service, text: "It has been ajar for the night." });
  const bulk = { from: "hello@gallery.example", headers: { "List-Unsubscribe": "<https://gallery.example/off>" } };
  for (let n = 0; n < 9; n++) await got(n / 2, "A download", bulk);
  await got(7, "Out of room", bulk);
  await got(1, "Not for me", { ...bulk, from: "news@else.example", to: "all@else.example" });
  await got(5, "Insurance", { id: "<i@x>", from: HELEN, text: "Can I have the certificate?" });
  await sent(1, "Re: Insurance", { parents: ["<i@x>"], text: "On the road now, digging it out after that." });

  const { other, needs_reply, attention, checkpoint } = await call("get_overview");
  expect([...needs_reply, ...attention]).toEqual([]);
  expect(subjects(other)).toEqual(["Re: Insurance", "Door open", "Out of room", "Report 0"]);
  expect(other[1]).toMatchObject({ from: "cold@watch.example", says: "It has been ajar for the night." });
  expect((await call("get_overview", { checkpoint })).other).toEqual([]);
  const first = await call("get_overview", { limit: 3 });
  expect(subjects((await call("get_overview", { cursor: first.next_cursor })).other)).toEqual(["Report 0"]);
});

test("a reply warns once about a foreign Reply-To", async () => {
  const { got, sent, call } = await triageFixture();
  await sent(8, "Costs");
  await got(1, "Bank", { id: "<b@x>", from: HELEN, headers: { "Reply-To": "helen@else.example" } });
  const { warnings } = await call("reply_email", { message_id: "<b@x>", body: "Yes." });
  expect(warnings.filter((each) => each.includes("helen@else.example"))).toHaveLength(1);
});

test("bulk leads with what piles up unread, and a sender of much unanswered mail is a feed", async () => {
  const { got, call, indexed } = await triageFixture();
  for (let n = 0; n < 50; n++) await got(n / 5, "Prices", { from: "ticker@else.example", flags: ["\\Seen"] });
  for (let n = 0; n < 2; n++) await got(n, "News", { from: "news@else.example" });
  await indexed();
  const { bulk, needs_reply } = await call("get_overview");
  expect(needs_reply).toEqual([]);
  expect(bulk.map(({ unread, count }) => `${unread}/${count}`)).toEqual(["2/2", "0/50"]);
  expect((await call("search_emails", { query: "is:newsletter" })).total).toBe(52);
  expect((await call("search_emails", { query: "is:person" })).total).toBe(0);
});

test("what has come back from a snooze also leads its list", async () => {
  const { call, receive, after } = await appFixture();
  const email_ids = [await receive({ subject: "Snoozed" })];
  await receive({ subject: "Question", ...asking });
  await call("snooze_emails", { email_ids, until: daysAgo(-1).toISOString() });
  await after(DAY + 1_000);
  expect(subjects((await call("get_overview")).needs_reply)).toEqual(["Snoozed", "Question"]);
});

test("a send that bounces later says so in the activity", async () => {
  const { got, call } = await triageFixture();
  await call("send_email", { recipients: "okoro@council.example", subject: "Tender", body: "Here it is." });
  await got(0, "Returned", bounceOf("okoro@council.example"));
  const { activity } = await call("get_activity");
  expect(activity).toMatchObject([{ bounced: [{ address: "okoro@council.example", status: "failed" }] }]);
});
