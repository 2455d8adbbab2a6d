/** One line of a table. The baselines are in the same unit. */
export interface Figure {
  name: string;
  value: number;
  unit: "ms" | "s" | "MB" | "kB";
  /** The most that `value` should be. */
  target?: number;
  off?: number;
  notmuch?: number;
  note?: string;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function quantile(values: number[], share: number): number {
  ensure(values.length > 0, "Nothing was measured");
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share + 0.5)];
}

/** The median of up to `runs` runs, after `warmUp` that do not count. Slow work stops early, after one run at least. */
export async function median(
  work: (run: number) => Promise<unknown>,
  { runs = 41, warmUp = 5, budgetMs = 8_000 } = {},
) {
  const start = performance.now();
  const spent = () => performance.now() - start;
  let run = 0;
  while (run < warmUp && spent() < budgetMs / 4) await work(run++);
  const times: number[] = [];
  do times.push(await timed(() => work(run++)));
  while (times.length < runs && spent() < budgetMs);
  return quantile(times, 0.5);
}

/** A quick wrong answer is no result. */
export function ensure(condition: unknown, fault: string): void {
  if (!condition) throw new Error(fault);
}

export function amount(value: number, unit: Figure["unit"]): string {
  if (unit === "ms" && value >= 1000) return amount(value / 1000, "s");
  return `${value < 10 ? Number(value.toFixed(value < 1 ? 2 : 1)) : Math.round(value)} ${unit}`;
}
