import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { message } from "../../../test/support/messages.ts";
import { serverFixture } from "../../../test/support/server-fixture.ts";
import { maildirWorld } from "../../../test/worlds/maildir.ts";
import { EVERYTHING } from "../../mail/query/query.ts";

async function maildir() {
  const world = await maildirWorld({ layout: "verbatim" });
  onTestFinished(() => world.stop());
  const { backend } = await world.connect();
  const fromOfflineimap = (mailbox) =>
    writeFileSync(join(world.directory(mailbox), "cur", "1_0.1.host,U=1,FMD5=7e33429f:2,S"), message());
  const inbox = async () => (await backend.find("INBOX", EVERYTHING, { order: "newest", offset: 0, limit: 9 })).refs;
  return { world, backend, fromOfflineimap, inbox };
}

test("offlineimap's folders are flat, and a nested one is given no mail", async () => {
  const { world, backend, fromOfflineimap, inbox } = await maildir();
  fromOfflineimap("INBOX");
  await world.createMailbox("Work/Old");
  expect((await backend.mailboxes()).map(({ delimiter }) => delimiter)).not.toContain("/");
  await expect(backend.move(await inbox(), "INBOX", "Work/Old")).rejects.toThrow(/does not read .*"Work\.Old"/);
  await expect(backend.createMailbox("Work/Travel")).rejects.toThrow(/^unsupported/);
  await backend.createMailbox("Work.Travel");
  await backend.move(await inbox(), "INBOX", "Work.Travel");
  expect(await world.contents("Work.Travel")).toHaveLength(1);
});

test("offlineimap with sep = / keeps its nested folders", async () => {
  const { world, backend, fromOfflineimap } = await maildir();
  await world.createMailbox("Work/Old");
  for (const mailbox of ["INBOX", "Work/Old"]) fromOfflineimap(mailbox);
  await backend.createMailbox("Work/Travel");
  expect(existsSync(join(world.root, "Work", "Travel", "cur"))).toBe(true);
});

test.each([".mbsyncstate", ".uidvalidity", "offlineimap"])("a synced folder (%s) keeps its name", async (mark) => {
  const { world, backend, fromOfflineimap } = await maildir();
  mkdirSync(join(world.root, "Work", "cur"), { recursive: true });
  if (mark === "offlineimap") fromOfflineimap("INBOX");
  else writeFileSync(join(world.root, "Work", mark), "");
  await expect(backend.renameMailbox("Work", "Jobs")).rejects.toThrow(/^unsupported: .*cannot carry a rename/);
  await expect(backend.deleteMailbox("Work")).rejects.toThrow(/^unsupported: .*cannot carry its deletion/);
  expect(existsSync(join(world.root, "Work", "cur"))).toBe(true);
});

test("offlineimap is still known once all that it synced has been moved, and finds no UID on a moved file", async () => {
  const { world, backend, fromOfflineimap, inbox } = await maildir();
  fromOfflineimap("INBOX");
  await backend.move(await inbox(), "INBOX", "Archive");
  await expect(backend.createMailbox("Work/Travel")).rejects.toThrow(/^unsupported/);
  expect(readdirSync(join(world.directory("Archive"), "cur")).join()).not.toContain("U=");
});

test("a new mailbox comes with a warning only where a sync tool may not take it up", async () => {
  const { world, call } = await serverFixture({ world: () => maildirWorld({ layout: "verbatim" }) });
  const create = async (mailbox) => (await call("manage_mailbox", { operation: "create", mailbox })).warnings;
  expect(await create("Work")).toEqual([]);
  writeFileSync(join(world.directory("INBOX"), ".uidvalidity"), "");
  expect(await create("Travel")).toEqual([expect.stringMatching(/^mbsync .*Travel .*only on this computer/)]);
});

test("so does the snooze that makes the Snoozed mailbox", async () => {
  const { world, call, receive } = await serverFixture({ world: () => maildirWorld({ layout: "verbatim" }) });
  writeFileSync(join(world.directory("INBOX"), ".uidvalidity"), "");
  const snooze = async (subject) =>
    (await call("snooze_emails", { email_ids: [await receive({ subject })], until: "in 2 days" })).warnings;
  expect(await snooze("One")).toEqual([expect.stringMatching(/^mbsync .*Snoozed .*only on this computer/)]);
  expect(await snooze("Two")).toEqual([]);
});
