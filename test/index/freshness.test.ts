import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { stringify } from "smol-toml";
import { describe, expect, it, onTestFinished } from "vitest";
import { packageFile } from "../../src/package.ts";
import { Heartbeat } from "../../src/store/heartbeat.ts";
import { tryLock } from "../../src/store/lock.ts";
import { mailboxLockName } from "../../src/sync/context.ts";
import { dovecotWorld } from "../worlds/dovecot.ts";
import { fill, idOf, mail, openProcess, PATIENT, started } from "./index-fixture.ts";

const sent = (world, pattern) => world.relay.commands.filter(({ text }) => pattern.test(text));
const isWatched = ({ dataDir, account }) => new Heartbeat(dataDir, mailboxLockName(account.key, "INBOX")).isAlive();

function startProgram(command, env) {
  const child = spawn(process.execPath, [packageFile("dist/postwright.js"), command], { env, stdio: "pipe" });
  const ended = once(child, "exit");
  const kill = async () => {
    child.kill("SIGKILL");
    await ended;
  };
  onTestFinished(kill);
  return { ended, kill };
}

describe("with no background sync", () => {
  it("a named mailbox is checked first, and the others are trusted until a call says that they changed", async () => {
    const world = await started(dovecotWorld());
    const { sync, covers, messageIds, indexCache } = await openProcess(world);
    expect(await covers("Archive")).toBe(false);
    await sync();
    await world.deliver("Archive", mail(1));
    expect([await covers("Archive", { named: false }), messageIds("Archive")]).toEqual([true, []]);
    expect([await covers("Archive"), messageIds("Archive")]).toEqual([true, [idOf(1)]]);
    await world.remove(idOf(1), "Archive");
    indexCache.invalidate(["Archive"]);
    expect([await covers("Archive", { named: false }), messageIds("Archive")]).toEqual([true, []]);
    expect(indexCache.mailboxes()).toBeNull();
  });

  it("a mailbox whose check fails is not covered", async () => {
    const world = await started(dovecotWorld());
    const { sync, covers } = await openProcess(world);
    await sync();
    world.relay.when(/^(EXAMINE|SELECT|STATUS|NOOP)/, { refuse: "NO Not now" }, { times: Infinity });
    expect(await covers("INBOX")).toBe(false);
  });
});

describe("a background sync", () => {
  it("brings in the inbox's changes unasked, and spares another process its checks", async () => {
    const world = await started(dovecotWorld());
    const server = await openProcess(world);
    const other = await openProcess(world, server.dataDir);
    server.follow();
    await expect.poll(() => server.status().complete && isWatched(server), PATIENT).toBe(true);
    await world.deliver("INBOX", mail(1));
    await expect.poll(() => other.messageIds("INBOX"), PATIENT).toEqual([idOf(1)]);
    await world.setFlags(idOf(1), "INBOX", ["\\Seen"]);
    await expect.poll(() => other.list("INBOX")[0].flags, PATIENT).toEqual(["\\Seen"]);

    const unasked = async () => {
      world.relay.resetCounts();
      return (await other.covers("INBOX")) && world.relay.commands.length === 0;
    };
    await expect.poll(unasked, PATIENT).toBe(true);
    expect(other.indexCache.mailboxes()).toHaveLength(6);
  });

  it("drops a message that a call saw in the inbox, though the server never announces that it left", async () => {
    const world = await started(dovecotWorld());
    await world.deliver("INBOX", mail(1));
    const server = await openProcess(world);
    server.follow();
    await expect.poll(() => server.status().complete && isWatched(server), PATIENT).toBe(true);
    const seen = server.list("INBOX");
    await world.remove(idOf(1), "INBOX");
    await expect.poll(() => isWatched(server) && server.messageIds("INBOX"), PATIENT).toEqual([]);
    server.indexCache.added(seen);
    expect(server.messageIds("INBOX")).toEqual([idOf(1)]);
    await expect.poll(() => server.messageIds("INBOX"), PATIENT).toEqual([]);
  });

  it("catches up on what it missed while its connections were cut", async () => {
    const world = await started(dovecotWorld());
    const server = await openProcess(world);
    server.follow();
    await expect.poll(() => server.status().complete && isWatched(server), PATIENT).toBe(true);
    world.relay.cutAll();
    await world.deliver("INBOX", mail(1));
    await expect.poll(() => isWatched(server) && server.messageIds("INBOX"), PATIENT).toEqual([idOf(1)]);
  });

  it("runs in one process at a time, and passes on when that one is killed", async () => {
    const world = await started(dovecotWorld());
    fill(world, "INBOX", 3);
    const heir = await openProcess(world);
    const holder = startProgram("serve", heir.env);
    await expect.poll(() => heir.status().complete && isWatched(heir), PATIENT).toBe(true);
    heir.follow();
    const progress = [];
    await heir.indexing.syncNow([heir.account], (each) => progress.push(each));
    expect([progress.at(-1), sent(world, /^IDLE/).length]).toEqual([{ account: "test", done: 3, total: 3 }, 1]);

    await holder.kill();
    await world.deliver("INBOX", mail(7));
    await expect.poll(() => heir.messageIds("INBOX")[0], PATIENT).toBe(idOf(7));
  });

  it("tries a refused password once, and leaves the lease to a process that has the right one", async () => {
    const world = await started(dovecotWorld());
    const wrong = await openProcess(world, undefined, { imap: { ...world.account.imap, password: "wrong" } });
    wrong.follow();
    await expect.poll(() => wrong.status().problem, PATIENT).toMatch(/^auth_failed/);
    const right = await openProcess(world, wrong.dataDir);
    right.follow();
    await expect.poll(right.status, PATIENT).toMatchObject({ complete: true, problem: null });
    expect(world.dovecot.log().match(new RegExp(`auth failed.*user=<${world.user.name}>`, "g"))).toHaveLength(1);
  });
});

describe("a first sync that is killed", () => {
  it("goes on from where it was", async () => {
    const world = await started(dovecotWorld());
    fill(world, "INBOX", 800);
    const { env, status, sync, backend, list } = await openProcess(world);
    const resume = world.relay.intercept(({ text }) =>
      /FETCH 1:\d+ .*BODYSTRUCTURE/.test(text) ? { stall: "before" } : undefined,
    );
    const program = startProgram("sync", env);
    await expect.poll(() => status().messages, PATIENT).toBe(750);
    await program.kill();
    resume();
    const ids = list("INBOX").map(({ emailId }) => emailId);

    let fetched = 0;
    await sync({
      fetch(refs, depth) {
        fetched += refs.length;
        return backend.fetch(refs, depth);
      },
    });
    expect([fetched, status().complete]).toEqual([50, true]);
    expect(
      list("INBOX")
        .map(({ emailId }) => emailId)
        .slice(0, 750),
    ).toEqual(ids);
  });
});

describe("postwright sync", () => {
  it("empties the index of an account that is now off", async () => {
    const world = await started(dovecotWorld());
    fill(world, "INBOX", 2);
    const { env, status, sync } = await openProcess(world);
    await sync();
    expect(status().messages).toBe(2);
    writeFileSync(env.POSTWRIGHT_CONFIG, stringify({ accounts: { test: { ...world.account, index: "off" } } }));
    expect([await startProgram("sync", env).ended, status().messages]).toEqual([[0, null], 0]);
  });
});

it("a rename waits until the sync has left the mailbox, and keeps it out meanwhile", async () => {
  const { account, dataDir, indexCache, sync } = await openProcess(await started(dovecotWorld()));
  await sync();
  const enter = () => tryLock(dataDir, mailboxLockName(account.key, "Archive"));
  const leave = enter();
  const entered = [];
  const renamed = indexCache.undisturbed("Archive", async () => void entered.push(enter()));
  expect(entered).toEqual([]);
  leave();
  await renamed;
  expect(entered).toEqual([null]);
});
