import { z } from "zod";
import { recentActivity, waitingRecords } from "../../services/activity.ts";
import { withBouncedSends } from "../../services/bounced-sends.ts";
import { defineAction } from "../action.ts";
import { date, off } from "../schema/inputs.ts";
import { bytesOf, count, maybeText, PAGE_BUDGET, text, texts, warnings } from "../schema/summary.ts";
import { delivery } from "../write/composing.ts";

export const getActivity = defineAction({
  name: "get_activity",
  title: "What was sent and changed",
  description:
    "See recent sends with their outcome, held mail, and changes with their undo_id. Check it after an unknown send. Changes nothing.",
  effect: "reads",
  input: z.object({
    limit: z.int().min(1).max(500).default(20),
    since: date.optional(),
    waiting: off.describe("Only held, scheduled, snoozed"),
  }),
  output: z.object({
    activity: z.array(
      z.object({
        kind: z.enum(["send", "held", "change"]),
        time: text,
        account: text,
        status: text,
        result: text,
        subject: text.optional(),
        recipients: texts.optional(),
        delivery: delivery.optional(),
        approval_id: text.optional(),
        changed: count.nullable().optional(),
        bounced: z.array(z.object({ address: text, status: text, reason: text, email_id: text })).optional(),
        undo_id: maybeText.optional(),
      }),
    ),
    warnings,
  }),
  example: { limit: 5 },
  async run({ limit, since = 0, waiting }, { profile }) {
    const all = await recentActivity(profile, since, limit + 1, waiting);
    const notes: string[] = [];
    let bytes = 0;
    const activity = (await withBouncedSends(profile, all.slice(0, limit), notes)).filter((entry, i) => {
      bytes += bytesOf(entry);
      return i === 0 || bytes <= PAGE_BUDGET * Math.max(1, limit / 20);
    });
    if (activity.length < all.length) {
      const shown = new Set(activity.flatMap(({ undo_id, approval_id }) => [undo_id, approval_id]));
      const buried = !waiting && waitingRecords(profile).some(({ id }) => !shown.has(id));
      notes.push(
        `There is earlier activity; a larger limit shows it.${buried ? " Some of it still waits: pass waiting to list only that." : ""}`,
      );
    }
    return { activity, warnings: notes };
  },
});
