import { readdirSync, readFileSync, renameSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createMaildirBackend } from "./backend.ts";

// Each folder is a disk of its own, and another program marks the message as read while it is being copied.
vi.mock("node:fs/promises", async (original) => {
  const real = await original();
  return {
    ...real,
    async rename(from, to) {
      if (!from.includes(".Archive")) throw Object.assign(new Error("cross-device link"), { code: "EXDEV" });
      await real.rename(from, to);
      const cur = join(to, "../../../cur");
      if (readdirSync(cur).includes("1.a;2,")) renameSync(join(cur, "1.a;2,"), join(cur, "1.a;2,S"));
    },
  };
});

test("a move between disks that meets a renamed source leaves one copy", async () => {
  const root = await mkdtemp(join(tmpdir(), "postwright-maildir-"));
  onTestFinished(() => rm(root, { recursive: true }));
  for (const folder of ["cur", ".Archive/cur"]) await mkdir(join(root, folder), { recursive: true });
  await writeFile(join(root, "cur/1.a;2,"), "Subject: Hi\n\nText\n");

  const [moved] = await createMaildirBackend(root, {}).move([{ mailbox: "INBOX", key: "1.a" }], "INBOX", "Archive");
  expect(moved).toMatchObject({ ok: true, value: { flags: ["\\Seen"] } });
  const held = (folder) =>
    readdirSync(join(root, folder)).map((name) => readFileSync(join(root, folder, name), "utf8"));
  expect([held("cur"), held(".Archive/cur")]).toEqual([[], ["Subject: Hi\n\nText\n"]]);
});
