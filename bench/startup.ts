import { packageFile } from "../src/package.ts";
import type { BenchFixture } from "./bench-fixture.ts";
import { ensure, type Figure, quantile } from "./measure.ts";
import { execute, PROGRAM, syncedHome } from "./program.ts";

export async function startup(fixture: BenchFixture): Promise<Figure[]> {
  const home = await syncedHome(fixture);
  // In a process of its own: here, the link would stand still while the client compiles the result schemas.
  const { stdout } = await execute(process.execPath, [packageFile("bench/time-starts.mjs"), PROGRAM, "serve"], home);
  const runs: { toTools: number; toPage: number; whole: boolean }[] = JSON.parse(stdout);
  ensure(
    runs.every(({ whole }) => whole),
    "The first page is not whole and fresh",
  );
  const [tools, page] = (["toTools", "toPage"] as const).map((time) =>
    quantile(
      runs.map((run) => run[time]),
      0.5,
    ),
  );
  return [
    { name: "From starting the process to the answer to `tools/list`", value: tools, unit: "ms", target: 400 },
    {
      name: "From starting the process to the first page",
      value: page,
      unit: "ms",
      target: 2 * tools,
      note: `${(page / tools).toFixed(1)} times as long, with signing in and checking the inbox`,
    },
  ];
}
