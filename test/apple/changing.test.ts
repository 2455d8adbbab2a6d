import { expect, onTestFinished, test, vi } from "vitest";
import { connectApple } from "../../src/accounts/connect/apple.ts";
import { FLAGGED, SEEN } from "../../src/mail/email.ts";
import { mac, mail } from "./mac.ts";

const READ = { add: [SEEN], remove: [] };
const reasons = (outcomes) => outcomes.map((each) => (each.ok ? "ok" : each.failure.message));
const held = async (world, mailbox) => (await world.contents(mailbox)).length;

test("a change that Mail takes and does not make is a failure", async () => {
  const behaviour = { ignoresFlags: true, ignoresDelete: true, ignoresMailboxChanges: true };
  const { backend, ref } = await mac({ behaviour });
  expect(reasons(await backend.setFlags([ref], READ))).toEqual([expect.stringContaining("does not show it")]);
  expect(reasons(await backend.erase([ref]))).toEqual([expect.stringContaining("did not remove")]);
  await expect(backend.createMailbox("Refused")).rejects.toThrow(/has no mailbox "Refused"/);
  await expect(backend.renameMailbox("Junk", "Refused")).rejects.toThrow(/has no mailbox "Refused"/);
});

test.each([
  ["nothing", "it is in INBOX and [Gmail]/All Mail"],
  ["keepsLabel", "it is in INBOX and Work and"],
])("a Gmail move that does %s is a failure that says where the message is", async (gmailMove, state) => {
  const { world, backend, ref } = await mac({ profile: "gmail", behaviour: { gmailMove } });
  await world.createMailbox("Work");
  expect(reasons(await backend.move([ref], "INBOX", "Work"))).toEqual([expect.stringContaining(state)]);
  expect(await held(world, "[Gmail]/Trash")).toBe(0);
});

test("a Gmail message is archived and brought back under one ref", async () => {
  const { backend, ref } = await mac({ profile: "gmail" });
  const all = "[Gmail]/All Mail";
  expect(await backend.move([ref], "INBOX", all)).toMatchObject([{ value: { ref, mailboxes: [all] } }]);
  expect(await backend.move([ref], all, "INBOX")).toMatchObject([{ value: { ref, mailboxes: ["INBOX", all] } }]);
});

test("mailboxes with the same leaf name are told apart, and twins each get their own new ref", async () => {
  const { world, backend, refsIn } = await mac({ behaviour: { lagMs: 900 } });
  for (const name of ["A", "A/2024", "B", "B/2024", "2024"]) await world.createMailbox(name);
  await world.deliver("INBOX", await mail("lunch"));
  const moved = await backend.move(await refsIn("INBOX"), "INBOX", "B/2024");
  expect(new Set(moved.map(({ value }) => value.ref.key)).size).toBe(2);
  expect(await Promise.all(["A/2024", "B/2024", "2024"].map((name) => held(world, name)))).toEqual([0, 2, 0]);
});

test("two mailboxes that scripting shows under one path are refused", async () => {
  const { world, backend, ref } = await mac({ profile: "gmail" });
  await world.createMailbox("Trash");
  expect(reasons(await backend.move([ref], "INBOX", "[Gmail]/Trash"))).toEqual([expect.stringContaining("several")]);
  expect(await held(world, "INBOX")).toBe(1);
});

test("where the index is behind Mail, neither a moved message nor another under its number is touched", async () => {
  const { world, backend, refsIn, number } = await mac();
  const second = await world.deliver("INBOX", await mail("second"));
  world.behave({ lagMs: 600_000 });
  world.inMail((app) => {
    app.update(number, { envelope: { ...app.message(number).envelope, messageId: "<other@example.com>" } });
    app.update(second, { gone: true });
  });
  const outcomes = await backend.erase(await refsIn("INBOX"));
  expect(reasons(outcomes).sort()).toEqual([expect.stringMatching(/^not_found/), expect.stringContaining("another")]);
  expect(world.events()).not.toContain("delete");
});

test("erasing outside Trash leaves no copy there, and other mail in Trash stays", async () => {
  const { world, backend, ref } = await mac();
  await world.deliver(world.mailboxes.trash, await mail("lunch"));
  expect(reasons(await backend.erase([ref]))).toEqual(["ok"]);
  expect([await held(world, "INBOX"), await held(world, world.mailboxes.trash)]).toEqual([0, 1]);
});

test("on German Exchange the inbox is reached, and a lost colour shows as lost", async () => {
  const { backend, ref } = await mac({ profile: "germanExchange", behaviour: { german: true } });
  const change = { add: [FLAGGED], remove: [], color: 4 };
  expect(await backend.setFlags([ref], change)).toMatchObject([{ value: { flags: [FLAGGED], color: 0 } }]);
  await backend.createMailbox("INBOX/Rechnungen");
  expect(reasons(await backend.move([ref], "INBOX", "INBOX/Rechnungen"))).toEqual(["ok"]);
});

test.each([
  [-1743, /^permission_denied: .*Privacy & Security > Automation/],
  [-1744, /^permission_denied: .*choose Allow/],
  [-600, /^connection_failed: .*Open Mail/],
  [-1712, /^timeout: .*may still do/],
])("error %i is known by its number, and the rest of the batch is not tried", async (error, message) => {
  const { world, backend, refsIn } = await mac({ behaviour: { german: true, faults: [{ at: "*", error }] } });
  await world.deliver("INBOX", await mail("second"));
  const expected = expect.stringMatching(message);
  expect(reasons(await backend.setFlags(await refsIn("INBOX"), READ))).toEqual([expected, expected]);
  expect(world.events()).toHaveLength(1);
});

test("a move that hangs after it worked is stopped, not repeated, and reported as the store shows it", async () => {
  const faults = [{ at: "move", error: "hang", after: true }];
  const { world, backend, ref } = await mac({ behaviour: { faults }, account: { timeout_seconds: 2 } });
  expect(await backend.move([ref], "INBOX", "Archive")).toMatchObject([{ value: { mailboxes: ["Archive"] } }]);
  expect(world.events().filter((name) => name === "move")).toHaveLength(1);
});

test("calls from several connections reach Mail one at a time", async () => {
  const { world, refsIn } = await mac();
  for (const name of ["b", "c"]) await world.deliver("INBOX", await mail(name));
  const work = [];
  for (const ref of await refsIn("INBOX")) work.push((await world.connect()).backend.setFlags([ref], READ));
  expect(reasons((await Promise.all(work)).flat())).toEqual(["ok", "ok", "ok"]);
  expect(world.inMail(({ state }) => state.overlaps)).toBe(0);
});

test("without osascript the store is still read, and a change says what it needs", async () => {
  const { world, ref } = await mac();
  const [account] = await world.expand();
  const connect = async (program) => {
    vi.stubEnv("POSTWRIGHT_OSASCRIPT", program);
    vi.stubEnv("PATH", world.home);
    const platform = vi.spyOn(process, "platform", "get").mockReturnValue("linux");
    const { backend } = await connectApple(account, world.home).finally(() => platform.mockRestore());
    vi.unstubAllEnvs();
    onTestFinished(() => backend.close());
    return backend;
  };
  const backend = await connect("");
  expect(await backend.stat([ref])).toMatchObject([{ ref }]);
  await expect(backend.setFlags([ref], READ)).rejects.toThrow(/^unsupported: .*not a Mac/);
  const missing = await connect(`${world.home}/nothing`);
  expect(reasons(await missing.setFlags([ref], READ))).toEqual([expect.stringContaining("could not be started")]);
});
