import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openFile } from "../../src/store/sqlite.ts";
import { dovecotWorld } from "../worlds/dovecot.ts";
import { fill, openProcess, PATIENT, started } from "./index-fixture.ts";

test("a sync that is stopped in the middle of a long statement finishes it, and the process lives", async () => {
  const world = await started(dovecotWorld());
  fill(world, "INBOX", 1);
  const { dataDir, indexing, follow, sync } = await openProcess(world);
  await sync();
  const other = openFile(join(dataDir, "index.sqlite"), 0);
  onTestFinished(() => other.close());
  other.exec(`CREATE TABLE slow (n);
    CREATE TRIGGER slow AFTER UPDATE OF listed_at ON accounts WHEN NOT EXISTS (SELECT * FROM slow) BEGIN
      INSERT INTO slow SELECT max(n) FROM (WITH c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 1e7) SELECT n FROM c);
    END`);

  follow();
  await vi.waitFor(() => expect(() => other.exec("BEGIN IMMEDIATE; ROLLBACK")).toThrow("locked"), PATIENT);
  await indexing.close();
  expect(other.prepare("SELECT n FROM slow").all()).toEqual([{ n: 1e7 }]);
});
