import { expect, test } from "vitest";
import { appFixture } from "../../../test/support/app-fixture.ts";
import { message } from "../../../test/support/messages.ts";
import { serverFixture } from "../../../test/support/server-fixture.ts";
import { dovecotWorld } from "../../../test/worlds/dovecot.ts";
import { answersTo } from "../../services/outbox/thread-watch.ts";
import { cappedGaps } from "./gaps.ts";

test("a provider's search ignores accents in little mail, and in much says when one may have hidden some", async () => {
  const { call, receive, world } = await serverFixture({ world: dovecotWorld, account: { index: "off" } });
  await receive({ subject: "Boiler", from: "Jo Müller <muller@example.com>", text: "From Zürich" });
  const search = async (query) => {
    const found = await call("search_emails", { query });
    // Finding nothing without the index also says what only the index could have found.
    return { ...found, warnings: found.warnings.filter((warning) => !warning.includes("index = ")) };
  };

  expect(await search("zurich")).toMatchObject({ total: 1, complete: true, warnings: [] });
  expect(await search("geneva")).toMatchObject({ total: 0, complete: true, warnings: [] });

  await world.asOtherClient(null, async (client) => {
    for (let n = 0; n < 500; n++) await client.append("Archive", "Subject: Filler\r\n\r\nText\r\n");
  });
  expect(await search("zurich")).toMatchObject({ total: 0, complete: false, warnings: [expect.any(String)] });
  expect(await search("from:muller")).toMatchObject({ complete: false, warnings: [expect.stringMatching(/"Müller"/)] });
  for (const query of ["boiler", "Zürich", "Genève", "from:nobody@example.com", "4711", "is:flagged"]) {
    expect(await search(query), query).toMatchObject({ complete: true, warnings: [] });
  }
  expect((await call("find_contacts", { query: "jo" })).warnings).toEqual([]);
});

test("an indexed mailbox at the provider's cap is a gap, unless the query asks only for newer mail", () => {
  const oldest = { message: { date: 5_000 } };
  const account = {
    name: "work",
    reader: { capabilities: { visibleLimit: 10_000 } },
    mailIndex: { search: ([{ mailboxes }]) => ({ emails: [oldest], total: mailboxes[0] === "INBOX" ? 9_999 : 20 }) },
  };
  const gaps = (query) => cappedGaps(account, [{ name: "INBOX" }, { name: "Sent" }], query);
  expect(gaps(undefined)).toEqual([expect.stringMatching(/newest 10,000 messages of INBOX/)]);
  expect(gaps({ kind: "after", time: 4_000 })).toHaveLength(1);
  expect(gaps({ kind: "after", time: 6_000 })).toEqual([]);
  expect(gaps({ kind: "arrived", time: 6_000 })).toEqual([]);
});

test("a listing from the index says that it lacks a message which the provider would not give", async () => {
  const { app, call, world } = await appFixture({ world: dovecotWorld, account: { index: "full" } });
  await world.deliver("INBOX", message());
  world.relay.when(/BODYSTRUCTURE/, { refuse: "NO Damaged" }, { times: Infinity });
  await app.indexing.syncNow(app.config.accounts, () => {});
  const warnings = [expect.stringMatching(/would not give 1 message/)];
  expect(await call("list_emails_metadata")).toMatchObject({ total: 0, warnings });
  expect(await call("delete_emails", { query: "is:unread" })).toMatchObject({ matched: 0, warnings });
  expect((await call("list_emails_metadata", { mailbox: "Sent" })).warnings).toEqual([]);
  expect(await answersTo((await app.accounts())[0], ["<q@x.test>"], Date.now())).toEqual([]);
});
