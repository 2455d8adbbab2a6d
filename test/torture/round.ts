import { setTimeout as sleep } from "node:timers/promises";
import { patiently } from "./calm.ts";
import { armFaults, type Upheaval } from "./faults.ts";
import { CALL_LIMIT_MS, type Host } from "./host.ts";
import { ORGANISING } from "./organising.ts";
import { meddle } from "./other-client.ts";
import { type Random, randomAt } from "./random.ts";
import type { Operation, Stage } from "./stage.ts";
import { WRITING } from "./writing.ts";

const PLANNERS = { ...ORGANISING, ...WRITING };
const MIX: Record<keyof typeof PLANNERS, number> = {
  move: 16,
  trash: 6,
  erase: 2,
  flag: 6,
  undo: 9,
  list: 5,
  search: 2,
  read: 4,
  sync: 1,
  send: 8,
  reply: 4,
  forward: 3,
  again: 10,
  draft: 5,
  revise: 6,
  sendDraft: 5,
};

/** How long a server may go on obeying a call that gave no answer, or gave up waiting. */
const AFTERMATH_MS = 5_000;

function plan(stage: Stage, random: Random): Operation {
  return PLANNERS[random.weighted(MIX)](stage, random) ?? plan(stage, random);
}

async function perform(stage: Stage, host: Host, operation: Operation, random: Random, signal?: AbortSignal) {
  const { tool, args, sends, judge } = operation;
  const permits = (operation.permits ?? []).map((permit) => stage.mail.permit({ ...permit }));
  stage.trace(`${host.name} calls ${tool} ${JSON.stringify(args)} ${permits.map(({ token }) => token)}`);
  const killAfterMs = tool === "sync" && random.chance(0.5) ? 200 + random.below(1_000) : undefined;
  const started = Date.now();
  const answer = await (tool === "sync" ? host.sync(killAfterMs) : host.call(tool, args, signal));
  const { ending, data, text } = answer;
  stage.trace(`${host.name} gets ${ending}: ${text.slice(0, 600)}`);

  if (tool === "sync" && ending === "lost") stage.count("SIGKILL");
  if (ending === "late")
    stage.complain("every call ends within its time limit", `${tool}, ${CALL_LIMIT_MS} ms: ${text}`);
  if (text.includes("internal_error")) stage.complain("every error names its cause", `${tool}: ${text}`);
  if (ending === "lost" || /timeout|did not answer/.test(text))
    for (const permit of permits) permit.until = Date.now() + AFTERMATH_MS;
  if (sends) stage.sends.note(sends(), answer);
  stage.mail.noteEmails(data?.emails);
  judge?.(answer, permits);
  return { ending, ms: tool === "sync" ? 0 : Date.now() - started };
}

/** Both processes make one call at the same time, under faults, while another client may be at work too. */
export async function playRound(stage: Stage, both: Host[], place: (string | number)[], forced?: Upheaval) {
  const random = randomAt(...place);
  const hosts = random.chance(0.5) ? both : both.toReversed();
  const first = plan(stage, random);
  // Now and then both hosts ask for the very same thing.
  const operations = [first, random.chance(first.sends ? 0.25 : 0.05) ? first : plan(stage, random)];
  const named = operations.flatMap(({ permits = [] }) => permits.map(({ token }) => token));

  const faults = armFaults(stage, hosts, place, forced);
  const meddling = !["quota", "UIDVALIDITY"].includes(faults.upheaval) && random.chance(0.4);
  const [results] = await Promise.all([
    Promise.all(
      hosts.map((host, i) =>
        perform(stage, host, operations[i], randomAt(...place, i), i === 0 ? faults.signal : undefined),
      ),
    ),
    meddling && sleep(random.below(40)).then(() => meddle(stage, randomAt(...place, "other"), named)),
  ]);
  await faults.disarm();
  await Promise.all(hosts.map((host) => host.revive()));

  if (faults.signal.aborted) {
    const next = await patiently(() => hosts[0].call("list_mailboxes", {}));
    if (next.ending !== "result") stage.complain("cancelling a call leaves the next unharmed", next.text);
  }
  if (faults.upheaval === "SIGKILL" && results[0].ending === "lost" && first.sends) {
    stage.trace("a send was interrupted");
    await stage.sends.audit(hosts[0], first.sends().slice(-1));
  }
  return Math.max(...results.map(({ ms }) => ms));
}
