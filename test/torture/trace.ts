import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { packageFile } from "../../src/package.ts";
import type { Script, Tally } from "./episode.ts";

/** All that happens in an episode, by line, and its part in the tally. */
export function startTrace({ seed, episode }: Pick<Script, "seed" | "episode">, tally: Tally) {
  const started = new Date();
  const name = packageFile(`.cache/torture/${encodeURIComponent(seed)}-${episode}`);
  // A replay of a race may pass, and must not overwrite the evidence.
  const kept = `${name}-breach-${started.toISOString().replace(/\D/g, "")}.log`;
  const lines = [`seed ${seed}, episode ${episode}`];
  let file = `${name}.log`;
  let round = 0;
  const trace = (line: string) => void lines.push(`${Date.now() - started.getTime()} ${line}`);
  return {
    trace,
    beginRound(number: number, remark = ""): void {
      round = number;
      trace(`--- round ${round} ${remark}`.trim());
    },
    complain(rule: string, detail: string): void {
      trace(`BREACH of "${rule}": ${detail}`);
      file = kept;
      tally.breaches.push({ rule, detail, episode, round, file });
    },
    count: (fault: string) => void tally.faults.set(fault, (tally.faults.get(fault) ?? 0) + 1),
    save(): void {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `${lines.join("\n")}\n`);
    },
  };
}

export type Trace = ReturnType<typeof startTrace>;
