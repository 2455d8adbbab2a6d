import { longTexts, selections } from "./batches.ts";
import { endurance } from "./endurance.ts";
import { huge } from "./huge.ts";
import type { Row } from "./trial.ts";
import { writing } from "./writing.ts";

export const PARTS: Record<string, () => Promise<Row[]>> = {
  Writing: writing,
  "Among 50,001 messages": selections,
  "Many long texts": longTexts,
  "Huge messages": () => huge("imap"),
  "Huge messages in a Maildir": () => huge("maildir"),
  Endurance: endurance,
};

/** Each limit from both sides. A wrong answer, or a server that the memory cap ends, fails the run. */
export async function load(): Promise<Row[]> {
  const rows = [["", "CPU time", "Peak memory"]];
  for (const [title, run] of Object.entries(PARTS)) rows.push([`**${title}**`, "", ""], ...(await run()));
  return rows;
}
