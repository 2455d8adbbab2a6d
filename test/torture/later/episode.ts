import { setTimeout as sleep } from "node:timers/promises";
import { dovecotWorld } from "../../worlds/dovecot.ts";
import { icloudWorld } from "../../worlds/icloud.ts";
import { patiently } from "../calm.ts";
import type { Script, Tally } from "../episode.ts";
import { holdingsOf, recipientIn, WORK } from "../judges/holdings.ts";
import { type Random, randomAt } from "../random.ts";
import type { Trace } from "../trace.ts";
import { LaterJudge } from "./judge.ts";
import { type Laptop, startLaptop } from "./laptop.ts";
import { OPERATIONS, RULE, undoRule, WEIGHTS } from "./operations.ts";

const MINUTE = 60_000;
const DAY = 1_440 * MINUTE;
const CALM_MS = 60_000;
const ANSWERS = {
  yes: { action: "accept", content: { approve: true } },
  no: { action: "accept", content: { approve: false } },
  none: { action: "cancel" },
};

const CHANGING = /^\.$|APPEND|MOVE|COPY|STORE|EXPUNGE/;

/** Strikes just before or after the next change at a server, whether a call or a scheduler makes it; else a little later. */
async function atChange({ imap, smtp }: Laptop, random: Random, strike: () => Promise<unknown>): Promise<void> {
  const hook = random.pick(["first", "answered"]);
  let struck: Promise<unknown> | undefined;
  const once = () => (struck ??= strike());
  const lifts = [imap, smtp].map((relay) =>
    relay.intercept(({ verb }) => (CHANGING.test(verb) && !struck ? { [hook]: once } : undefined)),
  );
  for (let waited = 0; waited < 2_500 && !struck; waited += 50) await sleep(50);
  for (const lift of lifts) lift();
  await once();
}

/** Each strikes while the round's calls, or the scheduler's own work, are under way. */
const FAULTS = {
  SIGKILL: (laptop: Laptop, random: Random) => laptop.restart(random.below(2)),
  sleep: (laptop: Laptop, random: Random) => laptop.sleep(random.pick([1, 10, 61, 120, 1_500]) * MINUTE),
  "SIGKILL at a change": (laptop: Laptop, random: Random) =>
    atChange(laptop, random, () => Promise.all([laptop.restart(0), laptop.restart(1)])),
  "sleep at a change": (laptop: Laptop, random: Random) =>
    atChange(laptop, random, () => laptop.sleep(random.pick([10, 120]) * MINUTE)),
  "clock forward": (laptop: Laptop, random: Random) => laptop.setClock(random.pick([10, 120]) * MINUTE),
  "clock back": (laptop: Laptop, random: Random) => laptop.setClock(-random.pick([0.1, 10, 120]) * MINUTE),
  "SMTP down": async ({ smtp }: Laptop) => sleep(1_000).finally(smtp.intercept(() => ({ cut: "before" }))),
  "SMTP answer lost": async ({ smtp }: Laptop) =>
    sleep(1_000).finally(smtp.intercept(({ text }) => (text === "." ? { cut: "after" } : undefined))),
  "IMAP writes cut": async ({ imap }: Laptop, random: Random) => {
    const cut = random.pick(["before", "after"] as const);
    await sleep(1_000).finally(imap.intercept(({ verb }) => (/APPEND|MOVE|STORE/.test(verb) ? { cut } : undefined)));
  },
};

/** Ask mode, send later, undo send, snooze, a rule and unsubscribing, on a laptop whose clock cannot be trusted. */
export async function playLaterEpisode(
  { seed, episode, rounds, program }: Script,
  tally: Tally,
  { trace, complain, count, beginRound }: Trace,
): Promise<void> {
  const setting = randomAt(seed, episode);
  const [hasMove, undo_send_seconds] = [setting.chance(0.7), setting.pick([0, 1])];
  const world = await (hasMove ? dovecotWorld() : icloudWorld());
  trace(`later, MOVE ${hasMove}, undo_send_seconds ${undo_send_seconds}`);
  const judge = new LaterJudge(world.smtp.received, world.mailboxes, complain);
  const holdings = holdingsOf(world.user.maildir);
  function person({ message }) {
    const letter = judge.letters.get(recipientIn(message));
    if (letter) letter.asked = true;
    return ANSWERS[letter?.answer ?? "yes"];
  }

  let laptop: Laptop | undefined;
  try {
    await world.createMailbox(WORK);
    laptop = await startLaptop(world, program, { undo_send_seconds }, person, (log) =>
      complain("the server never crashes", log),
    );
    const callOn = (which: number) => async (tool: string, args: object) => {
      const answer = await laptop.call(which, tool, args);
      tally.calls++;
      trace(`${"AB"[which]} ${tool} ${JSON.stringify(args)} -> ${answer.text.slice(0, 400)}`);
      if (answer.text.startsWith("internal_error")) complain("no error is internal_error", answer.text);
      return answer;
    };
    const call = callOn(0);
    const rule = await patiently(() => call("manage_rules", RULE));
    if (!rule.data?.rule_id) throw new Error(rule.text);

    // A round waits on the scheduler, and so takes several times as long as one on the wire.
    for (let round = 1; round <= rounds / 2; round++) {
      const random = randomAt(seed, episode, round);
      const fault = random.pick(Object.keys(FAULTS));
      beginRound(round, `${fault}, at ${new Date(laptop.now()).toISOString()}`);
      const calls = [0, 1].map((which) => {
        const own = randomAt(seed, episode, round, which);
        const serial = String(2 * round + which).padStart(5, "0");
        const { now, watchClock } = laptop;
        return OPERATIONS[own.weighted(WEIGHTS)]({
          world,
          judge,
          random: own,
          serial,
          now,
          watchClock,
          call: callOn(which),
        });
      });
      await sleep(random.pick([0, 20, 50, 100, 200, 1_000]));
      await Promise.all([FAULTS[fault](laptop, random), ...calls]);
      count(fault);
      await sleep(random.below(500));
      judge.review(holdings());
    }

    trace("--- calm");
    const settle = async () => {
      let lapses = [];
      for (const end = Date.now() + CALM_MS; Date.now() < end; await sleep(1_500)) {
        // Past every time, every pause between attempts and the day for which mail is held.
        laptop.setClock(2 * DAY);
        const activity = (await laptop.call(0, "get_activity", { limit: 500 })).data?.activity ?? [];
        // As their author would, for what ended unknown or failed.
        for (const { status, undo_id } of activity)
          if (undo_id && ["unknown", "failed"].includes(status)) await call("undo", { undo_id });
        lapses = judge.outstanding(
          holdings(),
          (recipient) => activity.find(({ recipients }) => recipients?.includes(recipient))?.status,
        );
        if (lapses.length === 0) break;
      }
      for (const [rule, detail] of lapses) complain(rule, detail);
      judge.review(holdings());
      return lapses.length === 0;
    };
    if (await settle()) {
      await undoRule({ judge, call });
      await Promise.all([laptop.restart(0), laptop.restart(1)]);
      await sleep(3_000);
      await settle();
    }
    tally.delivered += world.smtp.received.length;
  } catch (error) {
    complain("the campaign itself runs", error.stack);
  } finally {
    await laptop?.stop();
    await world.stop();
  }
}
