import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dovecotWorld } from "../worlds/dovecot.ts";
import { exchangeWorld } from "../worlds/exchange.ts";
import { icloudWorld } from "../worlds/icloud.ts";
import { checkIds, checkIndex, checkSentCopies } from "./calm.ts";
import { type EpisodeFixture, REFUSED } from "./episode-fixture.ts";
import { EVERY_UPHEAVAL } from "./faults.ts";
import { type Host, startHost } from "./host.ts";
import { holdingsOf, WORK } from "./judges/holdings.ts";
import { MailJudge } from "./judges/mail-judge.ts";
import { SendJudge } from "./judges/send-judge.ts";
import { deliver, guardSelections } from "./operations/other-client.ts";
import { playRound } from "./round.ts";
import type { Trace } from "./trace.ts";

/** Episodes take these in turn. Without MOVE a move takes three commands, and each gap is a chance to lose mail. */
const PROFILES = [
  ["iCloud profile", icloudWorld],
  ["Dovecot", dovecotWorld],
  ["Exchange profile", exchangeWorld],
  ["plain IMAP4rev1", () => dovecotWorld({ capabilities: "IMAP4rev1 NAMESPACE" })],
] as const;

export interface Script {
  seed: string;
  episode: number;
  rounds: number;
  /** The built program. */
  program: string;
}

export interface Breach {
  rule: string;
  detail: string;
  episode: number;
  round: number;
  /** Where its trace is kept. */
  file: string;
}

export interface Tally {
  faults: Map<string, number>;
  breaches: Breach[];
  calls: number;
  delivered: number;
  /** Answers about a message that were compared with the server. */
  claims: number;
  slowestCallMs: number;
}

/** A fresh account and data folder, two server processes, and rounds of calls. */
export async function playEpisode(
  { seed, episode, rounds, program }: Script,
  tally: Tally,
  { trace, complain, count, beginRound }: Trace,
): Promise<void> {
  const [profile, makeWorld] = PROFILES[episode % PROFILES.length];
  const world = await makeWorld();
  world.account.index = episode % 5 === 4 ? "off" : "full";
  const folder = mkdtempSync(join(tmpdir(), "postwright-torture-"));
  const { sent, archive, trash, drafts } = world.mailboxes;
  trace(`${profile}, index ${world.account.index}`);
  let serial = 0;
  const fixture: EpisodeFixture = {
    world,
    mail: new MailJudge(sent, complain),
    sends: new SendJudge(world.smtp.received, sent, complain),
    places: ["INBOX", WORK, archive, trash],
    repeatable: [],
    undoable: [],
    drafts: new Map(),
    serial: () => String(serial++).padStart(5, "0"),
    onReplaced: guardSelections(world.relay),
    complain,
    count,
    trace,
  };
  const holdings = holdingsOf(world.user.maildir);
  const review = () => {
    const held = holdings();
    // An edit may leave the earlier version in Trash. That one does not count as the draft having been kept.
    fixture.mail.review(held.filter(({ mailbox, recipient }) => !(mailbox === trash && recipient)));
    fixture.sends.review(held);
  };

  const hosts: Host[] = [];
  try {
    world.smtp.refuse(REFUSED);
    for (const mailbox of [sent, drafts, ...fixture.places]) {
      await (mailbox === WORK ? world.createMailbox(WORK) : world.contents(mailbox));
    }
    for (const mailbox of fixture.places) {
      for (let i = 0; i < 8; i++) await deliver(fixture, mailbox, i === 0 ? ["\\Deleted"] : []);
    }
    const onCrash = (log: string) => complain("the server never crashes", log);
    await Promise.all(
      ["A", "B"].map(async (name) => hosts.push(await startHost(name, world, folder, program, onCrash))),
    );
    hosts.sort((a, b) => a.name.localeCompare(b.name));
    for (const mailbox of fixture.places)
      fixture.mail.noteEmails((await hosts[0].call("list_emails_metadata", { mailbox })).data?.emails);
    review();

    for (let round = 1; round <= rounds; round++) {
      beginRound(round);
      // However short the episode, each upheaval happens in it.
      const slowest = await playRound(fixture, hosts, [seed, episode, round], EVERY_UPHEAVAL[round / 2 - 2]);
      review();
      tally.calls += hosts.length;
      tally.slowestCallMs = Math.max(tally.slowestCallMs, slowest);
    }
    trace("--- calm");
    await checkSentCopies(fixture, hosts[0], holdings);
    await checkIndex(fixture, hosts, holdings);
    await checkIds(fixture, hosts[1]);
    await fixture.sends.audit(hosts[1], []);
    review();
    tally.claims += fixture.mail.claimsChecked;
    tally.delivered += world.smtp.received.length;
  } catch (error) {
    complain("the campaign itself runs", error.stack);
  } finally {
    await Promise.all(hosts.map((host) => host.stop()));
    await world.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
