import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { docx, pdf } from "../../src/demo/files.ts";
import { parseQuery } from "../../src/mail/query/parse.ts";
import { openProcess, PATIENT, started } from "../index/index-fixture.ts";
import { daysAgo, message } from "../support/messages.ts";
import { serverFixture } from "../support/server-fixture.ts";
import { dovecotWorld } from "../worlds/dovecot.ts";
import { maildirWorld } from "../worlds/maildir.ts";
import { indexedMail, subjectsOf } from "./search-fixture.ts";

const note = (content, name = "note.txt") => ({ name, type: "text/plain", content });
const FILM = { name: "film.mp4", type: "video/mp4", content: Buffer.alloc(2_000_000, 1) };

describe("a search", () => {
  const lease = { name: "lease.pdf", content: pdf("", ["The notice period is three months."]).content };
  const minutes = docx("", ["Bonfires are banned."]).content;
  const mail = indexedMail(
    [
      { subject: "Flat", files: [note("Nothing."), { name: "broken.pdf", content: "%PDF-1.4" }, lease] },
      { subject: "Passed on", files: [{ name: "kiln.eml", content: message({ text: "A cracked thermocouple." }) }] },
      { subject: "Bundle", files: [{ name: "all.zip", content: Buffer.from(zipSync({ "minutes.docx": minutes })) }] },
      { subject: "Hidden", from: "eve@evil.test", files: [note("A notice period for the zeppelin.")] },
    ],
    { allowed_senders: ["*@example.com"] },
  );

  test.each([
    ['"notice period"', "lease.pdf", "three months"],
    ["flat notice", "lease.pdf", "three months"],
    ["thermocouple", "kiln.eml", "cracked"],
    ["bonfires", "all.zip/minutes.docx", "banned"],
  ])("for %s names the file, with a snippet from there", async (query, name, words) => {
    await expect.poll(async () => (await mail.search(query)).warnings, { timeout: 60_000 }).toEqual([]);
    const { emails, total } = await mail.search(query);
    expect(total).toBe(1);
    expect(emails).toMatchObject([{ matched_attachment: name, snippet: expect.stringContaining(words) }]);
    const args = { email_id: emails[0].email_id, attachment_name: name };
    expect((await mail.session.call("get_attachment_content", args)).text).toContain(words);
  });

  test("forgives and excludes in files too, and keeps hidden ones hidden", async () => {
    expect((await mail.search("When is a bonfire allowed?")).similar[0].matched_attachment).toMatch(/minutes/);
    expect(subjectsOf((await mail.search("hello -thermocouple -bonfires")).emails)).toEqual(["Flat"]);
    expect(await mail.best("zepelin")).toEqual([]);
  });
});

describe("the pass", () => {
  const found = ({ indexing, account }) =>
    indexing.index
      .search([{ account: account.key, mailboxes: ["INBOX"], query: parseQuery("gasket") }], {
        ...{ order: "newest", offset: 0, limit: 10 },
        files: [account.key],
      })
      .emails.map((each) => each.message.subject);

  test("takes the newest first, stops within the daily budget, and goes on where it was", async () => {
    const world = await started(maildirWorld());
    for (const age of [3, 1, 2]) {
      const files = [note(`gasket ${"x ".repeat(50_000)}`)];
      await world.deliver("INBOX", message({ subject: `${age}`, date: daysAgo(age), files }));
    }
    const opened = await openProcess(world);
    await opened.sync({ capabilities: { local: true, dailyDownloadBytes: 150_000 } });
    expect(found(opened)).toEqual(["1"]);
    let downloads = 0;
    await opened.sync({ raw: (ref) => ++downloads && opened.backend.raw(ref) });
    expect([found(opened), downloads]).toEqual([["1", "2", "3"], 2]);
  });

  test("forgets what it read once index_attachments is false", async () => {
    const world = await started(maildirWorld());
    await world.deliver("INBOX", message({ files: [note("gasket")] }));
    const first = await openProcess(world);
    await first.sync();
    expect(found(first)).toEqual(["Hello"]);
    const second = await openProcess(world, first.dataDir, { index_attachments: false });
    await second.sync();
    expect(found(second)).toEqual([]);
  });
});

test("neither the pass nor a read downloads the film beside a small file", async () => {
  const { call, receive, world } = await serverFixture({ world: dovecotWorld });
  const email_id = await receive({ files: [FILM, note("gasket")] });
  await expect.poll(async () => (await call("search_emails", { query: "gasket" })).total, PATIENT).toBe(1);
  expect((await call("get_attachment_content", { email_id, attachment_name: "NOTE.txt" })).text).toBe("gasket");
  expect(world.relay.bytesFromServer).toBeLessThan(100_000);
});

test("a running server follows an edit to index_attachments", async () => {
  const { call, receive, world, sandbox, indexed } = await serverFixture({ account: { index_attachments: false } });
  await receive({ files: [note("gasket")] });
  await indexed();
  sandbox.configure({ work: world.account });
  await expect.poll(async () => (await call("search_emails", { query: "gasket" })).total, PATIENT).toBe(1);
});

test("while a file is unread the answer says so, and new mail is not held up", async () => {
  const { call, receive, world, indexed } = await serverFixture({ world: dovecotWorld });
  world.relay.when(/BODY\.PEEK\[\]/, { refuse: "NO [UNAVAILABLE] Later" }, { times: Infinity });
  await receive({ files: [note("gasket")] });
  await receive({ subject: "Later" });
  await indexed();
  expect(await call("search_emails", { query: "gasket" })).toMatchObject({
    total: 0,
    complete: false,
    warnings: [expect.stringMatching(/attachments of 1 message/)],
  });
});
