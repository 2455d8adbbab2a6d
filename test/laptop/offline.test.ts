import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Failure } from "../../src/failure.ts";
import { ifReachable, patienceMs } from "../../src/messages/offline/waiting.ts";
import { openSqlite } from "../../src/sqlite-driver.ts";
import { sent } from "../imap/setup.ts";
import { fill, PATIENT, started } from "../index/index-fixture.ts";
import { settableClock } from "../support/clock.ts";
import { message } from "../support/messages.ts";
import { serverFixture } from "../support/server-fixture.ts";
import { dovecotWorld } from "../worlds/dovecot.ts";
import { appFor, later, OUTAGES } from "./laptop-fixture.ts";

const AGE = /^Account work answered from its index, last synced 3 hours ago \(\d{4}-.*Z\)/;

test.each(Object.keys(OUTAGES))("%s, a restarted process answers from the index and says its age", async (kind) => {
  const first = await serverFixture({ world: dovecotWorld });
  const { world, sandbox } = first;
  await world.deliver("INBOX", message({ subject: "Boiler", from: "Ann <ann@example.com>", text: "It leaks." }));
  await world.deliver("Drafts", message({ subject: "Plan", text: "Half done." }), { flags: ["\\Draft"] });
  await first.indexed();
  const [email] = (await first.call("list_emails_metadata")).emails;
  const [draft] = (await first.call("list_emails_metadata", { mailbox: "@drafts" })).emails;
  await first.close();

  const { code, begin } = OUTAGES[kind];
  begin(world);
  const clock = settableClock(sandbox.home);
  clock.advance(3 * 3_600_000);
  const { call, error } = await first.another({ env: clock.env });
  const fails = async (name, given) => expect(await error(name, given), name).toMatch(new RegExp(`^${code}:`));
  const stale = async (name, given = {}) => {
    const result = await call(name, given);
    expect(result.warnings, name).toEqual([expect.stringMatching(AGE)]);
    expect(result.warnings[0]).toContain(`${code}:`);
    return result;
  };
  expect(await stale("list_emails_metadata")).toMatchObject({ total: 1, complete: false });
  expect(await stale("search_emails", { query: "leaks in:anywhere" })).toMatchObject({ total: 1, complete: false });
  expect(await stale("search_emails", { query: "absent" })).toMatchObject({ total: 0, complete: false });
  const { emails } = await stale("get_emails_content", {
    email_ids: [email.email_id, email.message_id, draft.email_id],
  });
  expect(emails.map(({ body }) => body.trim())).toEqual(["It leaks.", "It leaks.", "Half done."]);
  expect((await stale("get_emails_content", { email_ids: [1] })).emails[0].email_id).toBe(email.email_id);
  expect((await stale("get_thread", { email_id: email.email_id })).emails).toHaveLength(1);
  expect((await stale("get_overview")).unread).toBe(1);
  expect((await stale("find_contacts", { query: "ann" })).contacts[0].address).toBe("ann@example.com");
  expect((await stale("list_mailboxes")).result[0]).toMatchObject({ name: "INBOX", total: 1, unread: 1 });

  // What the index does not have may exist all the same.
  await fails("get_emails_content", { email_ids: ["<new@example.com>"] });
  await fails("list_emails_metadata", { mailbox: "New" });
  const marked = await call("get_emails_content", { email_ids: [email.email_id], mark_as_read: true });
  expect(marked).toMatchObject({
    emails: [{ seen: false }],
    warnings: [AGE, /Nothing was marked/].map((text) => expect.stringMatching(text)),
  });
  if (code === "timeout") return;
  const move = { email_ids: [email.email_id], destination_mailbox: "@archive" };
  await fails("move_emails", move);
  const forward = { email_id: email.email_id, recipients: ["bob@example.com"] };
  await fails("forward_email", forward);
  expect(await world.delivered()).toEqual([]);
});

test("offline, an index that is half built says that any mail and cautions may be missing", async () => {
  const first = await serverFixture({ world: dovecotWorld });
  await first.receive({ subject: "Boiler" });
  await first.indexed();
  await first.close();
  const unlist = (mailbox) => {
    const index = openSqlite(join(first.sandbox.data, "index.sqlite"), {});
    index.prepare("UPDATE mailboxes SET cursor = NULL WHERE name = ?").run(mailbox);
    index.close();
  };
  unlist("Sent");
  OUTAGES.offline.begin(first.world);
  const { call } = await first.another();
  const noCautions = expect.stringMatching(/^Cautions may be missing/);
  expect((await call("list_emails_metadata")).warnings).toContainEqual(noCautions);

  unlist("INBOX");
  const { emails, warnings } = await call("list_emails_metadata");
  expect(emails).toHaveLength(1);
  expect(warnings).toContainEqual(expect.stringContaining("unfinished index, so any mail may be missing"));
});

test("once a provider is known to be silent, its watched inbox no longer passes for fresh", async () => {
  const { call, world, receive, indexed } = await serverFixture({ world: dovecotWorld });
  await receive({ subject: "Boiler" });
  await indexed();
  await expect.poll(() => sent(world.relay, /^IDLE/).length, PATIENT).toBeGreaterThan(0);
  OUTAGES["behind a silent network"].begin(world);
  expect((await call("list_mailboxes")).warnings[0]).toMatch(/answered from its index/);
  expect(await call("list_emails_metadata")).toMatchObject({ total: 1, complete: false });
});

test("a provider that has timed out costs the next calls only a brief wait, until it answers", async () => {
  const account = { name: "work", reader: {} };
  const full = patienceMs(account);
  await ifReachable(account, () => Promise.reject(new Failure("timeout", "Silent", "Wait")));
  expect(patienceMs(account)).toBeLessThan(full / 5);
  await ifReachable(account, async () => {});
  expect(patienceMs(account)).toBe(full);
});

test("once the network is back, answers are fresh again", async () => {
  const world = await started(dovecotWorld());
  const { sync, call } = appFor({ work: world.account });
  await sync();
  const end = OUTAGES.offline.begin(world);
  await world.deliver("INBOX", message({}));
  expect(await call("list_emails_metadata")).toMatchObject({ total: 0, complete: false });
  end();
  expect(await call("list_emails_metadata")).toMatchObject({ total: 1, complete: true, warnings: [] });
});

test("a fresh index is read with no round trip, and an older one asks", async () => {
  const world = await started(dovecotWorld());
  await world.deliver("Archive", message({ subject: "Boiler" }));
  const { sync, call } = appFor({ work: world.account });
  await sync();
  const [{ email_id, message_id }] = (await call("list_emails_metadata", { mailbox: "Archive" })).emails;
  const read = async () => (await call("get_emails_content", { email_ids: [email_id] })).emails[0];
  world.relay.resetCounts();
  expect((await read()).subject).toBe("Boiler");
  expect(world.relay.commands).toEqual([]);
  await world.move(message_id, "Archive", "Junk");
  later(61_000);
  expect((await read()).mailbox).toBe("Junk");
});

test.each(["behind a silent network", "with a refused password"])(
  "an account that was never synced, %s, holds up no other",
  async (kind) => {
    const [good, dead] = await Promise.all([started(dovecotWorld()), started(dovecotWorld())]);
    await good.deliver("INBOX", message({ subject: "Boiler" }));
    OUTAGES[kind].begin(dead);
    // A call that waited for this limit would outlast the test.
    const { call } = appFor({ good: good.account, dead: { ...dead.account, timeout_seconds: 600 } });
    const found = await call("search_emails", { query: "boiler" });
    expect(found).toMatchObject({
      total: 1,
      complete: false,
      warnings: [expect.stringMatching(/^Account dead was not/)],
    });
    expect((await call("get_emails_content", { email_ids: [found.emails[0].message_id] })).retrieved_count).toBe(1);
    expect((await call("get_overview")).warnings.join()).toContain("Account dead is left out");
    expect((await call("find_contacts", { query: "example" })).contacts).not.toEqual([]);
  },
);

test.each([
  ["with CONDSTORE", {}],
  ["without it", { capabilities: "IMAP4rev1 NAMESPACE" }],
])("many mailboxes are checked in one exchange %s, and every change is seen", async (_, options) => {
  const world = await started(dovecotWorld(options));
  for (let n = 0; n < 12; n++) await world.createMailbox(`F${n}`);
  for (const name of ["F1", "F2", "F3", "F4"]) fill(world, name, 2);
  const { sync, call, app } = appFor({ work: world.account });
  await sync();
  await world.setFlags("<0@example.com>", "F1", ["\\Flagged"]);
  await world.remove("<1@example.com>", "F2");
  await world.deliver("F5", message({ subject: "Mail new" }));
  later(61_000);

  const [{ reader }] = await app.accounts();
  const [glances, checks] = ["glance", "changes"].map((method) => vi.spyOn(reader, method));
  const { emails, complete } = await call("search_emails", { query: "subject:mail" });
  expect(emails.map(({ mailbox, flagged }) => mailbox + (flagged ? "*" : "")).sort()).toEqual(
    "F1 F1* F2 F3 F3 F4 F4 F5".split(" "),
  );
  expect(complete).toBe(true);
  expect(glances).toHaveBeenCalledOnce();
  expect(checks.mock.calls.map(([name]) => name).sort()).toEqual(["F1", "F2", "F5"]);
});

test("a search from mailbox to mailbox stops at the call's deadline, and says what it left", async () => {
  const world = await started(dovecotWorld());
  await world.deliver("INBOX", message({ subject: "Boiler" }));
  const { call } = appFor({ work: { ...world.account, index: "off", timeout_seconds: 30 } });
  world.relay.when(/^UID (SORT|SEARCH)/, { first: () => later(41_000) });
  const { total, complete, warnings } = await call("search_emails", { query: "subject:boiler" });
  expect({ total, complete }).toEqual({ total: 1, complete: false });
  expect(warnings).toEqual([expect.stringMatching(/^Time ran out before 3 of the mailboxes/)]);
});

test("a search that the provider never finishes ends at the call's deadline", async () => {
  const world = await started(dovecotWorld());
  const { call } = appFor({ work: { ...world.account, index: "off", timeout_seconds: 600 } });
  world.relay.when(/^LIST/, { first: () => later(609_000) });
  world.relay.when(/^UID (SORT|SEARCH)/, { stall: "before" }, { times: Infinity });
  await expect(call("search_emails", { query: "boiler" })).rejects.toThrow(/^timeout: .*did not finish its search/);
});

test("list_mailboxes pages on request", async () => {
  const { call } = appFor({ work: (await started(dovecotWorld())).account });
  const whole = await call("list_mailboxes");
  const first = await call("list_mailboxes", { limit: 4 });
  const second = await call("list_mailboxes", { limit: 4, cursor: first.next_cursor });
  expect([first.result.length, second.next_cursor]).toEqual([4, null]);
  expect([...first.result, ...second.result]).toEqual(expect.arrayContaining(whole.result));
  expect(second.result).toHaveLength(whole.result.length - 4);
});

test("a read in several silent accounts waits for them side by side", async () => {
  const worlds = await Promise.all([started(dovecotWorld()), started(dovecotWorld())]);
  for (const world of worlds) await world.deliver("INBOX", message({}));
  const { app, sync, call } = appFor({ a: worlds[0].account, b: worlds[1].account });
  await sync();
  const email_ids = (await call("search_emails", { query: "hello" })).emails.map(({ email_id }) => email_id);
  // Each answers only once the other has been asked.
  const asked = new Set();
  for (const { name, reader } of await app.accounts()) {
    const stat = reader.stat.bind(reader);
    vi.spyOn(reader, "stat").mockImplementation(async (refs) => {
      asked.add(name);
      await vi.waitUntil(() => asked.size === 2, { timeout: 30_000, interval: 5 });
      return stat(refs);
    });
  }
  later(120_000);
  const { retrieved_count, warnings } = await call("get_emails_content", { email_ids });
  expect([retrieved_count, asked.size, warnings.join()]).toEqual([2, 2, expect.not.stringContaining("its index")]);
});

test("headers need the provider, and the error says what does not", async () => {
  const world = await started(dovecotWorld());
  await world.deliver("INBOX", message({ id: "<a@x.test>" }));
  const { sync, call } = appFor({ work: world.account });
  await sync();
  OUTAGES.offline.begin(world);
  await expect(call("get_emails_content", { email_ids: ["<a@x.test>"], include_headers: true })).rejects.toThrow(
    /^connection_failed: .*Without include_headers/,
  );
});

test("a watch that gets no answer at the end of an IDLE stops vouching, before its connection is given up", async () => {
  const world = await started(dovecotWorld({ timeoutMs: 400 }));
  const { backend } = await world.connect();
  const [said, nothing] = [[], () => {}];
  const onEnd = () => said.push("ended");
  await backend.watch("INBOX", nothing, onEnd, (prompt) => said.push(prompt));
  await expect.poll(() => sent(world.relay, /^IDLE/).length, PATIENT).toBeGreaterThan(1);
  await expect.poll(() => said.at(-1), PATIENT).toBe(true);
  OUTAGES["behind a silent network"].begin(world);
  await expect.poll(() => said.at(-1), PATIENT).toBe("ended");
  expect(said.at(-2)).toBe(false);
});
