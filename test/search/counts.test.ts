import { describe, expect, test } from "vitest";
import { appFixture } from "../support/app-fixture.ts";
import { message } from "../support/messages.ts";
import { dovecotWorld } from "../worlds/dovecot.ts";
import { indexedMail, subjectsOf } from "./search-fixture.ts";

const on = (day) => new Date(`${day}T12:00:00`);
const MAILS = [
  { from: "Ann <ann@shop.test>", date: on("2024-03-02"), flags: ["\\Seen"] },
  { from: "A. <ANN@shop.test>", date: on("2024-03-20") },
  { from: "joann@shop.test", date: on("2023-12-31"), headers: { "List-Id": "<webdev.lists.test>" } },
  { from: "james@myshop.test", date: on("2024-01-05"), mailbox: "Archive", to: "home@example.net" },
  { from: "Me <sales@example.org>", to: "ann@shop.test", subject: "Mine", date: on("2024-03-21"), mailbox: "Sent" },
  {
    from: `"'Ada' via Dev" <dev@lists.test>`,
    to: "dev@lists.test",
    subject: "Plan",
    date: on("2024-01-06"),
    headers: { "List-Id": "<dev.lists.test>", "X-Original-From": "Ada <ada@x.test>" },
  },
];

describe.each(["full", "off"])("with index = %s", (index) => {
  const mail = indexedMail(MAILS, { index, aliases: ["sales@example.org"] });

  test.each([
    ["sender", ["ann@shop.test 2 1", "dev@lists.test 1 1"]],
    ["domain", ["shop.test 3 2", "example.org 1 1"]],
    ["list", ["dev.lists.test 1 1", "webdev.lists.test 1 1"]],
    ["mailbox", ["INBOX 4 3", "Archive 1 1"]],
    ["month", ["2023-12 1 1", "2024-01 2 2", "2024-03 3 2"]],
  ])("groups by %s come in order, and each one's query selects just it", async (group_by, first) => {
    const { groups, total } = await mail.search("", { group_by });
    expect(total).toBe(MAILS.length);
    expect(groups.slice(0, first.length).map(({ key, count, unread }) => `${key} ${count} ${unread}`)).toEqual(first);
    for (const { query, count } of groups) expect([query, (await mail.search(query)).total]).toEqual([query, count]);
  });

  test("only a count can do without a query", async () => {
    expect(await mail.session.call("search_emails", { group_by: "month" })).toMatchObject({ total: MAILS.length });
    expect(await mail.session.error("search_emails", {})).toContain("query is required");
  });

  test("a group's query keeps the search and the mailbox", async () => {
    const { groups } = await mail.search("is:unread OR is:flagged", { group_by: "domain", mailbox: "INBOX" });
    expect(groups[0]).toMatchObject({ key: "shop.test", count: 2 });
    expect((await mail.search(groups[0].query)).total).toBe(2);
  });

  test("me is the owner, under any address", async () => {
    expect(subjectsOf((await mail.search("from:me")).emails)).toEqual(["Mine"]);
    expect((await mail.search("to:me")).total).toBe(3);
  });

  test("from: finds the author behind a list that rewrote From", async () => {
    expect(subjectsOf((await mail.search("from:ada@x.test")).emails)).toEqual(["Plan"]);
  });
});

describe("mail that a complete index does not hold", () => {
  async function synced(...mailboxes) {
    const fixture = await appFixture({ world: dovecotWorld, account: { index: "full" } });
    const { app, world, call } = fixture;
    for (const name of mailboxes) await world.createMailbox(name);
    await world.deliver("INBOX", message({ subject: "Boiler" }));
    await app.indexing.syncNow(app.config.accounts, () => {});
    const totals = async (mailbox) => [
      (await call("search_emails", { mailbox, group_by: "sender" })).total,
      (await call("search_emails", { mailbox, query: "boiler", match: "best" })).total,
    ];
    return { ...fixture, totals };
  }

  test("a mirror is counted and searched at the provider, and cannot be a mere term", async () => {
    const { world, call, totals } = await synced("All Mail", "Folders/Work", "Labels/Red");
    await world.deliver("Labels/Red", message({ subject: "Boiler" }));
    expect(await totals("Labels/Red")).toEqual([1, 1]);
    expect((await call("search_emails", { query: "boiler in:Labels/Red" })).total).toBe(1);
    for (const query of ["boiler -in:Labels/Red", "in:Sent OR in:Labels/Red"])
      await expect(call("search_emails", { query })).rejects.toThrow(/^invalid_argument: Labels\/Red repeats/);
  });

  test("so is more new mail than a call will download", async () => {
    const { world, totals } = await synced();
    await world.asOtherClient(null, async (client) => {
      for (let n = 0; n < 260; n++) await client.append("INBOX", message({ subject: "Boiler" }));
    });
    expect(await totals("INBOX")).toEqual([261, 261]);
  });
});
