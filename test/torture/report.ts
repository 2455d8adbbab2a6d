import { relative } from "node:path";
import { groupBy } from "../../src/batches.ts";
import { type Campaign, faultsIn } from "./campaign.ts";
import type { Tally } from "./episode.ts";

const KINDS = ["cut", "stall", "refusal"];

/** The faults that struck: by step for those on the wire, then the others. */
export function describeFaults(tally: Tally): string {
  const [wire, others] = [true, false].map((onWire) =>
    [...tally.faults].filter(([name]) => name.includes(": ") === onWire),
  );
  const sum = (faults: [string, number][], kind: string) =>
    faults.reduce((total, [name, count]) => total + (name.startsWith(kind) ? count : 0), 0);
  const row = (name: string, cells: (string | number)[]) =>
    name.padEnd(20) + cells.map((cell) => String(cell).padStart(9)).join("");
  const steps = [...groupBy(wire, ([name]) => name.split(": ")[1])].sort(([a], [b]) => a.localeCompare(b));
  return [
    row("step", KINDS),
    ...[...steps, ["all steps", wire] as const].map(([step, faults]) =>
      row(
        step,
        KINDS.map((kind) => sum(faults, kind)),
      ),
    ),
    "",
    ...others.sort().map(([name, count]) => row(name, [count])),
    "",
    `${faultsIn(tally)} faults in ${tally.calls} calls; ${tally.delivered} messages delivered; ${tally.claims} reported changes checked; slowest call ${tally.slowestCallMs} ms`,
  ].join("\n");
}

/** For the docs: the faults on the wire as one row each, whatever step they fell on. */
export function faultsByKind(tally: Tally): string[][] {
  const kinds = groupBy([...tally.faults], ([name]) => (name.includes(": ") ? name.split(/[ :]/)[0] : name));
  const rows = [...kinds]
    .map(([kind, faults]) => [kind, faults.reduce((sum, [, count]) => sum + count, 0)] as const)
    .sort((a, b) => b[1] - a[1])
    .map(([kind, count]) => [kind.charAt(0).toUpperCase() + kind.slice(1), count.toLocaleString("en")]);
  return [["Fault", "Struck"], ...rows, ["**All**", `**${faultsIn(tally).toLocaleString("en")}**`]];
}

export function describeBreaches(
  { breaches }: Tally,
  { seed, rounds, kind }: Pick<Campaign, "seed" | "rounds" | "kind">,
): string {
  const paragraphs = [...groupBy(breaches, ({ rule }) => rule)].map(([rule, all]) => {
    const examples = all.slice(0, 3).map(({ episode, round, detail, file }) => {
      const replay = `npm run torture -- --seed ${seed} --episode ${episode} --rounds ${rounds}${kind ? ` --kind ${kind}` : ""}`;
      return `  round ${round}: ${detail}\n    trace: ${relative(".", file)}\n    replay: ${replay}`;
    });
    return [`BREACH of "${rule}" (${all.length}):`, ...examples].join("\n");
  });
  return paragraphs.join("\n") || "No breach.";
}
