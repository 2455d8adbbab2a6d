import type { Activity } from "../../services/activity.ts";
import { describeDelivery } from "../../services/outbox/delivery.ts";

/** A send stands in an entry three times: as fields, as a delivery and as a sentence. This keeps one of each fact. */
export function saidOnce({ delivery, result, recipients, changed, ...entry }: Activity): object {
  if (!delivery) return { ...entry, result, recipients };
  const { status, approval_id, recipients: outcomes, ...facts } = delivery;
  if (entry.status === "held") {
    // What follows the usual sentence says why mail that was to go by itself is held.
    const why = result.replace(describeDelivery(delivery), "").trim();
    return { ...entry, recipients, result: why, delivery: delivery.send_at && { send_at: delivery.send_at } };
  }
  // Here the sentence says what to do next, and names the recipients where their outcome is known.
  if (!["sent", "partial", "failed"].includes(entry.status))
    return { ...entry, result, recipients: outcomes.length > 0 ? undefined : recipients };
  return status === "sent"
    ? { ...entry, recipients, delivery: facts }
    : { ...entry, delivery: { ...facts, recipients: outcomes } };
}
