import { loadavg } from "node:os";
import { parseArgs } from "node:util";
import { apple } from "./apple.ts";
import { archive } from "./archive.ts";
import { background } from "./background.ts";
import { type BenchFixture, openBenchFixture } from "./bench-fixture.ts";
import { bytes } from "./bytes.ts";
import { calls } from "./calls.ts";
import { firstSync } from "./first-sync.ts";
import { idle } from "./idle.ts";
import { load } from "./load/load.ts";
import { closeLoadFixtures } from "./load-fixture.ts";
import type { Figure } from "./measure.ts";
import { indexWithNotmuch, type Notmuch } from "./notmuch.ts";
import { outage } from "./outage.ts";
import { corpus } from "./real-mail.ts";
import { relevance } from "./relevance/relevance.ts";
import { markdown, publish, replaceTable, table } from "./report.ts";
import { startup } from "./startup.ts";
import { triage } from "./triage/triage.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    size: { type: "string", default: "100000" },
    "no-baselines": { type: "boolean", default: false },
    enron: { type: "string" },
    against: { type: "string" },
    corpus: { type: "string" },
    bounces: { type: "string" },
    mailboxes: { type: "string" },
    write: { type: "boolean", default: false },
  },
});
const size = Number(values.size);
const baselines = !values["no-baselines"];

let fixture: Promise<BenchFixture> | undefined;
let indexed: Promise<Notmuch> | undefined;

function dovecot() {
  fixture ??= openBenchFixture(size);
  return fixture;
}

function notmuch() {
  if (baselines) indexed ??= dovecot().then(indexWithNotmuch);
  return indexed;
}

/** In the order in which they run: the first sync meets a cold server, and archiving changes the mail. */
const SECTIONS: Record<string, () => Promise<Figure[]>> = {
  sync: async () => firstSync(await dovecot(), await notmuch()),
  background: async () => background(await dovecot()),
  startup: async () => startup(await dovecot()),
  calls: async () => calls(await dovecot(), await notmuch(), baselines),
  outage: async () => outage(await dovecot()),
  idle: async () => idle(await dovecot()),
  archive: async () => archive(await dovecot()),
  apple: () => apple(size),
};

/** These bring their own mail and run only when named. */
const TRIALS: Record<string, () => Promise<string[][]>> = {
  relevance: () => relevance(values.enron, baselines),
  triage: () => triage(size, values),
  corpus,
  bytes: () => bytes(values.against),
  load,
};

if (!Number.isInteger(size) || size < 1000 || positionals.some((name) => !(name in SECTIONS || name in TRIALS))) {
  const sections = Object.keys({ ...SECTIONS, ...TRIALS }).join("|");
  console.error(
    `Usage: npm run bench -- [${sections} ...] [--size N, 1000 or more] [--enron FOLDER] [--against CHECKOUT] [--corpus FOLDER] [--bounces FOLDER] [--mailboxes FOLDER] [--no-baselines] [--write]`,
  );
  process.exit(2);
}

for (const [name, run] of Object.entries(SECTIONS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  console.log(`\n${name}: ${size.toLocaleString("en")} messages, load average ${loadavg()[0].toFixed(1)}`);
  try {
    const figures = await run();
    console.log(table(figures));
    if (values.write) publish(name, figures, size);
  } catch (error) {
    // The other sections are still worth their time.
    console.error(error);
    process.exitCode = 1;
  }
}
await (await fixture)?.close();

for (const name of positionals.filter((each) => each in TRIALS)) {
  const text = markdown(await TRIALS[name]());
  console.log(`\n${name}\n${text}`);
  if (values.write) replaceTable("docs/performance.md", name, text);
}
await closeLoadFixtures();
// A section that failed may have left its server running.
if (process.exitCode) process.exit();
