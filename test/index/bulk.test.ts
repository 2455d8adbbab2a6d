import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { IndexFile } from "../../src/store/index/file.ts";
import { catchUp } from "../../src/sync/account-sync.ts";
import { SaveThread } from "../../src/sync/download/save-thread.ts";
import { dovecotWorld } from "../worlds/dovecot.ts";
import { fill, openProcess, started } from "./index-fixture.ts";

const COUNT = 1_600;

test("a first sync writes on a second thread, which leaves alone an index that has replaced its own", async () => {
  const world = await started(dovecotWorld());
  fill(world, "Archive", COUNT);
  const { account, dataDir, state, backend, status, messageIds } = await openProcess(world);
  const [file, thread] = [new IndexFile(dataDir), new SaveThread(dataDir)];
  onTestFinished(() => thread.close().then(() => file.close()));
  const answers = [];
  const saveThread = {
    async save(job) {
      if (answers.length === 1) rmSync(join(dataDir, "index.sqlite"));
      answers.push(await thread.save(job));
      return answers.at(-1);
    },
  };
  const connect = async () => ({ ...backend, close: async () => {} });
  await catchUp({ account, file, state, saveThread, connect, signal: new AbortController().signal });
  expect([answers[0], answers[1], answers.at(-1)]).toEqual([true, false, true]);
  expect(status()).toMatchObject({ complete: true, messages: COUNT });
  expect(new Set(messageIds("Archive")).size).toBe(COUNT);
});
