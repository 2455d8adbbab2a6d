import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { DAY_MS } from "../../src/limits.ts";
import { packageFile } from "../../src/package.ts";
import { mails } from "../corpus.ts";
import { amount, ensure, median } from "../measure.ts";
import { readMailboxes } from "./mailbox.ts";
import { maildirWith } from "./maildir.ts";
import { scoreOf } from "./score.ts";

const CORPUS_SIZE = 4_150;
const share = (part: number, whole: number) =>
  `${part.toLocaleString("en")} of ${whole.toLocaleString("en")} (${Number(((100 * part) / whole).toFixed(1))}%)`;

const ratio =
  (part: string, whole: string) =>
  ({ sum }) =>
    share(sum(part), sum(whole));

const MEASURES = [
  { name: "Real needs in the default answer", cell: ratio("found", "needs"), target: "95%" },
  { name: "The same as full entries, without `other`", cell: ratio("listed", "needs") },
  { name: "Real among each owner's first ten entries", cell: ratio("realFirst", "first"), target: "80%" },
  { name: "The same for the worst owner", cell: ({ worst }) => share(worst.realFirst, worst.first) },
  {
    name: "Largest default answer with `--brief`",
    cell: ({ most }) => amount(most("bytes") / 1000, "kB"),
    target: "10 kB",
  },
  { name: "Frauds with a caution", cell: ratio("caught", "frauds") },
  { name: "Other labelled mail with a caution", cell: ratio("wronged", "honest") },
  {
    name: "Corpus messages with a caution, for the worst owner",
    cell: ({ most }) => share(most("corpusCautions"), CORPUS_SIZE),
    target: "under 1%",
  },
];

async function everyEmail(server) {
  const emails = [];
  for (let page = 1; ; page++) {
    const listed = await server.call("list_emails_metadata", { page, page_size: 100, full: true });
    emails.push(...listed.emails);
    if (emails.length >= listed.total) return emails;
  }
}

function judged(asOwner, owner) {
  return asOwner(owner, async (server) => {
    const overview = await server.call("get_overview", { full: true });
    const lines = [];
    for (const { email_id } of overview.other)
      lines.push((await server.call("get_emails_content", { email_ids: [email_id] })).emails[0].message_id);
    const score = scoreOf(owner.messages, overview, lines, await everyEmail(server));
    for (const fault of score.faults) console.log(`${owner.title}: ${fault}`);
    return { ...score, bytes: Buffer.byteLength(JSON.stringify(await server.call("get_overview"))) };
  });
}

/** A bounce counts as parsed when its summary says so and names an address. Complaints and auto-replies are left out. */
function parsedBounces(owner, folder: string) {
  const names = readdirSync(folder, { recursive: true }).filter((name) =>
    /^(lhost|rhost|rfc3464)-.*\.eml$/.test(basename(name)),
  );
  ensure(names.length > 0, `${folder} lacks the files that docs/performance.md names`);
  const files = names.map((name, n) => ({
    raw: Buffer.concat([Buffer.from(`X-Nth: ${n}\n`), readFileSync(join(folder, name))]),
    date: new Date(),
  }));
  return maildirWith(files)({ ...owner, messages: [] }, async (server) => {
    let parsed = 0;
    for (const { email_id, kind, bounce } of await everyEmail(server)) {
      if (kind === "bounce" && bounce?.length > 0) parsed++;
      else {
        const read = await server.call("get_emails_content", { email_ids: [email_id], include_headers: true });
        console.log(`${names[read.emails[0].headers[0].value]} is read as ${kind}, with no address`);
      }
    }
    return share(parsed, names.length);
  });
}

function times(owner, size: number, corpus: string | undefined) {
  return maildirWith(mails(size, { folder: corpus }))(owner, async (server) => {
    const time = async (args: object) =>
      amount(
        await median(async () => ensure((await server.call("get_overview", args)).needs_reply, "No entries")),
        "ms",
      );
    const since = new Date(Date.now() - 144 * DAY_MS).toISOString();
    return [
      [`Time at ${size.toLocaleString("en")} messages, 400 of them in the period`, await time({}), "", "100 ms"],
      ["The same with 4,150 in the period", await time({ since }), "", ""],
    ];
  });
}

/** One set of mailboxes as cells, in the order of `MEASURES`. */
async function columnOf(asOwner, owners): Promise<string[]> {
  const scores = [];
  for (const owner of owners) scores.push(await judged(asOwner, owner));
  const sum = (name: string) => scores.reduce((total, score) => total + score[name], 0);
  const most = (name: string) => Math.max(...scores.map((score) => score[name]));
  const worst = scores.toSorted((a, b) => a.realFirst / a.first - b.realFirst / b.first)[0];
  return MEASURES.map(({ cell }) => cell({ sum, most, worst }));
}

/** How well the overview picks labelled needs out of real noise. The bounces are not ours to ship. */
export async function triage(
  size: number,
  folders: { corpus?: string; bounces?: string; mailboxes?: string },
): Promise<string[][]> {
  if (!folders.bounces)
    console.log("Bounces are left out. Pass --bounces FOLDER to include them; see docs/performance.md.");
  const tuned = readMailboxes(Date.now(), packageFile("bench/triage/mailboxes"));
  const others = readMailboxes(Date.now(), folders.mailboxes ?? packageFile("bench/triage/held-out"));
  const bounces = folders.bounces && (await parsedBounces(tuned[0], folders.bounces));
  // The whole corpus arrives within the fortnight that an overview looks at.
  const asOwner = maildirWith(mails(CORPUS_SIZE, { stepMs: (14 * DAY_MS) / CORPUS_SIZE, folder: folders.corpus }));
  const [left, right] = [await columnOf(asOwner, tuned), await columnOf(asOwner, others)];
  return [
    ["", "Tuned on", folders.mailboxes ? "`--mailboxes`" : "Held out", "Target"],
    ...MEASURES.map(({ name, target = "" }, i) => [name, left[i], right[i], target]),
    ...(bounces ? [["sisimai's bounces parsed", bounces, "", "95%"]] : []),
    ...(await times(tuned[0], size, folders.corpus)),
  ];
}
