import { convertIcsCalendar } from "ts-ics";
import { expect, test } from "vitest";
import { appFixture } from "../../../test/support/app-fixture.ts";
import { inviting } from "../../../test/support/invitations.ts";
import { daysAgo } from "../../../test/support/messages.ts";
import { serverFixture } from "../../../test/support/server-fixture.ts";

const eventOf = ({ files }) => convertIcsCalendar(undefined, files[0].content.toString()).events[0];

test("an answer is previewed, then goes to the organiser from the one address that was invited", async () => {
  const { call, receive, delivered, stored } = await serverFixture({ account: { aliases: ["sales@example.org"] } });
  const email_id = await receive({
    from: "Assistant <desk@example.com>",
    to: "sales@example.org",
    ...inviting({ attendees: ["me@example.org", "Sales@example.org"], sequence: 2 }),
  });
  const answer = { email_id, response: "Tentatively", comment: "If the train runs." };
  expect(await call("respond_to_invitation", answer)).toMatchObject({
    result: expect.stringContaining("your own calendar is not changed"),
    preview: {
      to: ["Ada Lang <ada@example.com>"],
      subject: "Tentative: Design review",
      body: expect.stringMatching(
        /^If the train runs\.\n\n.*tentatively accepted.*Design review\nMonday 2037-01-05 10:00/s,
      ),
    },
    warnings: [],
  });
  expect(await delivered()).toEqual([]);

  await call("respond_to_invitation", { ...answer, confirm: true });
  const [mail] = await delivered();
  expect([mail.from.address, mail.recipients]).toEqual(["sales@example.org", ["ada@example.com"]]);
  expect(mail.raw.toString()).toMatch(/multipart\/alternative.*text\/plain.*text\/calendar; method=REPLY/s);
  expect(eventOf(mail)).toMatchObject({
    uid: "review-1",
    sequence: 2,
    comment: "If the train runs.",
    attendees: [{ email: "Sales@example.org", partstat: "TENTATIVE" }],
  });
  expect((await stored("INBOX"))[0].flags).toContain("\\Answered");
});

test("what cannot be answered is refused with its reason, and what is doubtful is said", async () => {
  const { call, error, receive, delivered } = await serverFixture();
  let n = 0;
  const invite = (event, more = {}) => receive({ subject: `Invitation ${++n}`, ...inviting(event), ...more });
  const refusal = (email_id) => error("respond_to_invitation", { email_id, response: "accept", confirm: true });
  const warnings = async (email_id) => (await call("respond_to_invitation", { email_id, response: "accept" })).warnings;

  expect(await refusal(await receive())).toContain("holds no invitation");
  expect(await refusal(await invite({ uid: "a", method: "PUBLISH" }))).toContain("asks for no answer");
  expect(await refusal(await invite({ uid: "b", method: "REPLY" }))).toContain("someone's answer");
  expect(await refusal(await invite({ uid: "c", organizer: "me@example.org" }))).toContain("You organise");
  expect(await refusal(await invite({ uid: "d", organizer: "nobody" }))).toContain("no organiser");
  expect(await warnings(await invite({ uid: "e", day: "20200106" }))).toEqual(["The event is already over."]);
  expect(await warnings(await invite({ uid: "f", attendees: ["team@example.org"] }))).toEqual([
    expect.stringContaining("does not name me@example.org"),
  ]);

  const kept = await invite({ uid: "g", title: "[Date] talks, see attached" }, { date: daysAgo(2) });
  await invite({ uid: "g", method: "CANCEL", sequence: 1, attendees: ["bo@example.net"] });
  expect(await warnings(kept)).toEqual([]);

  const occurrence = (day, range = "") => [`RECURRENCE-ID${range}:${day}T090000Z`];
  const earlier = { date: daysAgo(2) };
  const series = await invite({ more: ["RRULE:FREQ=WEEKLY"] }, earlier);
  const [second, fourth] = [
    await invite({ more: occurrence("20370112") }, earlier),
    await invite({ more: occurrence("20370126") }, earlier),
  ];
  await invite({ method: "CANCEL", sequence: 9 }, { from: "stranger@else.example" });
  const rest = await invite({ method: "CANCEL", sequence: 1, more: occurrence("20370119", ";RANGE=THISANDFUTURE") });
  expect([await warnings(series), await warnings(second)]).toEqual([[], []]);
  expect(await refusal(fourth)).toContain(`cancelled by ${rest}`);
  expect(await refusal(rest)).toContain("the event is cancelled");
  expect(await delivered()).toEqual([]);
});

test("a mailbox that could not be searched for a later update is named", async () => {
  const { call, receive, breakSearchOf } = await appFixture();
  const email_id = await receive({ ...inviting(), date: daysAgo(2) });
  await breakSearchOf("Trash");
  const { warnings } = await call("respond_to_invitation", { email_id, response: "accept" });
  expect(warnings.join()).toMatch(/later update .* may have been missed. Trash/);
  await receive({ subject: "Moved", ...inviting({ sequence: 1 }) });
  const read = await call("get_emails_content", { email_ids: [email_id] });
  expect(read.warnings.join()).toMatch(/replaced by .* may have been missed. Trash/);
});

test("an answer is a send like any other", async () => {
  const { call, error, receive, delivered } = await serverFixture({
    account: { mode: "ask", allowed_recipients: ["*@example.com"] },
  });
  const answer = async (subject, event) => ({
    email_id: await receive({ subject, ...inviting(event) }),
    response: "decline",
    confirm: true,
  });
  expect(
    await error("respond_to_invitation", await answer("Outside", { uid: "a", organizer: "x@else.example" })),
  ).toMatch(/^recipient_not_allowed/);
  expect((await call("respond_to_invitation", await answer("Inside", {}))).delivery.status).toBe("held");
  expect(await delivered()).toEqual([]);
});
