import { readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { faultsIn, runCampaign } from "./campaign.ts";
import { MailJudge } from "./judges/mail-judge.ts";
import { SABOTAGES, sabotagedSource } from "./sabotage.ts";
import { startTrace } from "./trace.ts";

test("a short fault campaign breaches no promise", { timeout: 300_000 }, async () => {
  const tally = await runCampaign({ seed: "ci", rounds: 24, lanes: 4, enough: (_, episodes) => episodes === 4 });
  expect(tally.breaches).toEqual([]);
  expect(faultsIn(tally)).toBeGreaterThan(30);
  expect([...tally.faults.keys()]).toEqual(
    expect.arrayContaining(["SIGKILL", "UIDVALIDITY", "cancel", "clock back", "sleep", "offline", "connection limit"]),
  );
});

test.each(SABOTAGES)("the sabotage still fits the source: $name", (sabotage) => {
  expect(() => sabotagedSource(sabotage)).not.toThrow();
});

test("a replay does not overwrite the trace of a breach", () => {
  const tally = { breaches: [] };
  const [first, replay] = [0, 1].map(() => startTrace({ seed: "kept", episode: 0 }, tally));
  first.complain("a rule", "broken");
  first.save();
  replay.save();
  const [{ file }] = tally.breaches;
  expect(readFileSync(file, "utf8")).toContain('BREACH of "a rule"');
  rmSync(file);
});

const copy = (mailbox, flags = "") => ({ token: "tk00001", mailbox, flags, recipient: undefined });
const arrived = { what: "Moved", holds: (copies) => copies.some(({ mailbox }) => mailbox === "Archive") };

test.each([
  [{ to: ["Archive"] }, [copy("Archive")], undefined],
  [{ to: ["Archive"] }, [copy("INBOX", "T")], "no message is lost"],
  [{ to: ["Archive"] }, [copy("Trash")], "only what was named is changed"],
  [{ flags: "F" }, [copy("INBOX", "FS")], "only what was named is changed"],
  [{ wasDelivered: () => true }, [], undefined],
  [{ wasDelivered: () => false }, [], "no message is lost"],
  [{ wasDelivered: ({ recipient }) => recipient === "new", version: { recipient: "new" } }, [], undefined],
  [{ answered: true }, [copy("INBOX", "R")], undefined],
  [{}, [copy("INBOX", "R")], "only what was named is changed"],
  [{}, [copy("INBOX"), copy("INBOX")], "only what was named is changed"],
  [{ to: ["Archive"], claim: arrived }, [copy("INBOX")], "an answer is true"],
])("with the permit %j, the judge says of %j: %s", (permit, after, rule) => {
  const rules = [];
  const judge = new MailJudge("Sent", (broken) => rules.push(broken));
  judge.permit({ token: "tk00001", to: ["INBOX"] });
  judge.review([copy("INBOX")]);
  judge.permit({ token: "tk00001", ...permit });
  judge.review(after);
  expect(rules).toEqual(rule ? [rule] : []);
});
