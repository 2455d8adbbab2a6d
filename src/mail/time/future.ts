import { Failure, toFailure } from "../../failure.ts";
import { dayOf, readPhrase, two } from "./phrase.ts";

const HOW = 'Write it as 2026-01-31T09:00:00+01:00, "tomorrow 9:00" or "in 2 hours"';
const TWO_WAYS = "could be read two ways";
const FURTHEST_MS = 366 * 864e5;

/** A time to come: "2026-03-02T09:00+01:00", "tomorrow 9am", "friday", "in 2 hours". Without a zone it is local. */
export function parseFuture(input: string, now: number = Date.now()): number {
  const refusal = (why: string) => new Failure("invalid_argument", `${JSON.stringify(input.slice(0, 60))} ${why}`, HOW);
  let time = Number.NaN;
  try {
    time = readPhrase(input.slice(0, 200), now);
  } catch (error) {
    if (toFailure(error).reason.endsWith(TWO_WAYS)) throw refusal(TWO_WAYS);
  }
  if (Number.isNaN(time)) throw refusal("is not a time");
  if (time > now + FURTHEST_MS) throw refusal(`is more than a year away: it is now ${timeWithZone(now)}`);
  // A time that passed while the call was on its way still means "then".
  if (time > now - 60_000) return time;
  throw refusal(`means ${timeWithZone(time)}, which is in the past: it is now ${timeWithZone(now)}`);
}

function offsetOf(date: Date): string {
  const minutes = Math.abs(date.getTimezoneOffset());
  return `${date.getTimezoneOffset() > 0 ? "-" : "+"}${two(Math.floor(minutes / 60))}:${two(minutes % 60)}`;
}

const clockOf = (date: Date) => [date.getHours(), date.getMinutes(), date.getSeconds()].map(two).join(":");

export function isoWithOffset(time: number): string {
  const date = new Date(time);
  return `${dayOf(date)}T${clockOf(date)}${offsetOf(date)}`;
}

/** "Mon 2026-03-02 09:00 Europe/Berlin (UTC+01:00)", in this machine's zone. */
export function timeWithZone(time: number): string {
  const date = new Date(time);
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const zone = timeZone === "UTC" ? timeZone : `${timeZone} (UTC${offsetOf(date)})`;
  return `${date.toDateString().slice(0, 3)} ${dayOf(date)} ${clockOf(date).replace(/:00$/, "")} ${zone}`;
}
