import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { postwright } from "../../../test/support/cli.ts";
import { message } from "../../../test/support/messages.ts";
import { serverFixture } from "../../../test/support/server-fixture.ts";
import { createSandbox } from "../../../test/support/session.ts";

test("export_emails saves by the rules of download_attachment, and a query is previewed first", async () => {
  const { world, sandbox, call, error, receive } = await serverFixture({ account: { mode: "read" } });
  const [date, files] = [new Date("2024-03-05T10:00:00Z"), [{ name: "../../bill.txt", content: "1" }]];
  const email_ids = [await receive({ subject: "../Bill", date, files }), await receive({ subject: "Bill 2", files })];
  const preview = { query: "subject:bill", what: "attachments", save_path: "Bills" };
  expect(await error("export_emails", { ...preview, confirm: true })).toMatch(/^preview_required/);
  expect([await call("export_emails", preview), existsSync(sandbox.downloads)]).toMatchObject([{ matched: 2 }, false]);
  expect(await call("export_emails", { ...preview, confirm: true })).toMatchObject({ exported: 2, failed: [] });
  expect(readdirSync(join(sandbox.downloads, "Bills"))).toEqual(["bill (2).txt", "bill.txt"]);

  expect(await call("export_emails", { email_ids: [email_ids[0], "<none@x.test>"], what: "eml" })).toMatchObject({
    files: [{ saved_path: join(sandbox.downloads, "2024-03-05 .._Bill.eml") }],
    failed: [{ email_id: "<none@x.test>" }],
  });
  for (const what of ["attachments", "eml", "mbox"]) {
    const outside = { email_ids, what, save_path: join(sandbox.home, "elsewhere") };
    expect(await error("export_emails", outside)).toMatch(/^attachment_not_allowed/);
  }

  const header = `${message({ id: "<m@x.test>" })}`.split("Content-Type")[0];
  await world.deliver("INBOX", `${header}\r\nFrom here\r\n>From there`, { received: date });
  await call("export_emails", { email_ids: "<m@x.test>", what: "mbox", save_path: "all.mbox" });
  expect(readFileSync(join(sandbox.downloads, "all.mbox"), "utf8")).toMatch(
    /^From ada@example.com Tue Mar {2}5 10:00:00 2024\n.*\n\n>From here\n>>From there\n\n$/s,
  );
  const { files: saved } = await call("export_emails", { email_ids, what: "mbox", save_path: "Backups/2024" });
  expect(saved).toMatchObject([{ saved_path: join(sandbox.downloads, "Backups", "2024", "2024-03-05 .._Bill.mbox") }]);
});

test("allow_downloads = false turns it off", async () => {
  const { error } = await serverFixture({ top: { allow_downloads: false } });
  expect(await error("export_emails", { query: "bill", what: "eml" })).toMatch(/^not_allowed/);
});

test("the demo saves into a folder of its own, and nowhere else in its data", async () => {
  const { home, data, env, configure, remove } = createSandbox({});
  onTestFinished(remove);
  configure({}, { download_dir: undefined, attachment_dirs: [home] });
  const run = (...args) => postwright({ path: home, env }, [...args, "--demo"]);
  const [{ email_id }] = JSON.parse((await run("search-emails", "filename:budget.xlsx")).stdout).emails;
  const save = (...args) => run("export-emails", email_id, "--what", "attachments", ...args);
  expect(JSON.parse((await save()).stdout).files).toMatchObject([
    { saved_path: join(data, "demo", "downloads", "budget.xlsx") },
  ]);
  expect((await save("--save-path", join(data, "demo", "mail"))).stderr).toContain("own config or data");
});

test("an mbox keeps the bytes of a part in binary encoding", async () => {
  const { world, sandbox, call } = await serverFixture();
  const picture = "PNG\r\n\x1a\n.";
  const header = "Message-ID: <b@x.test>\r\nContent-Type: image/png\r\nContent-Transfer-Encoding: binary";
  await world.deliver("INBOX", `${header}\r\n\r\n${picture}`);
  await call("export_emails", { email_ids: "<b@x.test>", what: "mbox", save_path: "all.mbox" });
  expect(readFileSync(join(sandbox.downloads, "all.mbox"), "latin1")).toContain(picture);
});
