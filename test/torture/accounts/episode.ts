import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dovecotWorld } from "../../worlds/dovecot.ts";
import { icloudWorld } from "../../worlds/icloud.ts";
import { patiently } from "../calm.ts";
import type { Script, Tally } from "../episode.ts";
import { armFaults } from "../faults.ts";
import { type Host, startHost } from "../host.ts";
import { tokenIn } from "../judges/holdings.ts";
import { randomAt } from "../random.ts";
import type { Trace } from "../trace.ts";
import { TransferJudge } from "./judge.ts";
import { believe, deliver, plan, type Scene } from "./operations.ts";

const PROFILES = [dovecotWorld, icloudWorld, () => dovecotWorld({ capabilities: "IMAP4rev1 NAMESPACE" })];
const UPHEAVALS = {
  none: 12,
  SIGKILL: 3,
  "full disk": process.platform === "linux" ? 2 : 0,
  quota: 2,
  cancel: 2,
  sleep: 1,
};

/** Two processes move mail between two accounts and undo it, while both servers fail. */
export async function playAccountsEpisode(
  { seed, episode, rounds, program }: Script,
  tally: Tally,
  { trace, complain, count, beginRound }: Trace,
): Promise<void> {
  const setting = randomAt(seed, episode);
  const profiles = [setting.below(PROFILES.length), setting.below(PROFILES.length)];
  const worlds = { work: await PROFILES[profiles[0]](), home: await PROFILES[profiles[1]]() };
  const index = setting.pick(["full", "full", "off"]);
  worlds.work.account.index = index;
  const others = { home: { ...worlds.home.account, address: "me@home.example", index, timeout_seconds: 1 } };
  const folder = mkdtempSync(join(tmpdir(), "postwright-torture-"));
  trace(`accounts, profiles ${profiles}, index ${index}`);
  const scene: Scene = { worlds, judge: new TransferJudge(worlds, complain), undos: [], retries: [] };
  const hosts: Host[] = [];

  async function playRound(round: number): Promise<void> {
    const random = randomAt(seed, episode, round);
    for (const serial of [2 * round, 2 * round + 1]) await deliver(scene, hosts[0], serial, random);
    const first = plan(scene, random, []);
    const moves = [first, plan(scene, random, first?.parcels ?? [])];
    const fixture = { world: worlds.work, complain, count, trace };
    const upheaval = random.weighted(UPHEAVALS);
    // A move has so many steps that, with both servers failing in every round, few would get to the last.
    const failing = random.weighted({ work: 2, home: 2, both: 1 });
    const spared = failing === "home" && upheaval === "none";
    const faults = armFaults(fixture, spared ? [] : hosts, [seed, episode, round], upheaval);
    // Both processes reach the second account through its world's relay.
    const home = { name: "home", imap: worlds.home.relay, smtp: hosts[0].smtp };
    const atHome = armFaults(fixture, failing === "work" ? [] : [home], [seed, episode, round], "none");
    const calls = hosts.map(async (host, i) => {
      const move = moves[i];
      if (!move) return;
      trace(`${host.name} calls ${move.tool} ${JSON.stringify(move.args)} ${move.parcels.map(({ token }) => token)}`);
      const called = Date.now();
      const answer = await host.call(move.tool, move.args, i === 0 ? faults.signal : undefined);
      tally.slowestCallMs = Math.max(tally.slowestCallMs, Date.now() - called);
      trace(`${host.name} gets ${answer.ending}: ${answer.text.slice(0, 900)}`);
      if (answer.ending === "late") complain("every call ends within its time limit", answer.text);
      if (answer.text.includes("internal_error")) complain("every error names its cause", answer.text);
      tally.calls++;
      tally.claims += believe(scene, move, answer);
    });
    await Promise.all(calls);
    await Promise.all([faults.disarm(), atHome.disarm()]);
    await Promise.all(hosts.map((host) => host.revive()));
    hosts.reverse();
  }

  async function checkIds(): Promise<void> {
    for (const { emailId, token, place } of scene.judge.parcels.filter((each) => each.emailId)) {
      const { data, text } = await patiently(() => hosts[0].call("get_emails_content", { email_ids: emailId }));
      const found = tokenIn(data?.emails[0]?.body);
      if (found !== token && (found || place)) complain("an id stays valid across moves", `${token}: ${text}`);
    }
  }

  try {
    for (const world of Object.values(worlds))
      for (const mailbox of Object.values(world.mailboxes)) await world.contents(mailbox);
    const onCrash = (log: string) => complain("the server never crashes", log);
    for (const name of ["A", "B"]) hosts.push(await startHost(name, worlds.work, folder, program, onCrash, others));
    for (let round = 1; round <= rounds; round++) {
      beginRound(round);
      await playRound(round);
      scene.judge.review();
    }
    trace("--- calm");
    await checkIds();
    scene.judge.review();
    await scene.judge.reviewBytes();
  } catch (error) {
    complain("the campaign itself runs", error.stack);
  } finally {
    await Promise.all(hosts.map((host) => host.stop()));
    await Promise.all([worlds.work.stop(), worlds.home.stop()]);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
