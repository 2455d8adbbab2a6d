// A time to come as people say it: a span, or a day, a clock time and a zone in any order.
// chrono-node is an hour out across a change of the clocks, and guesses where mail must not: "at 3", 01/04/2026.
import { Failure } from "../../failure.ts";
import { instantOf } from "../calendar/zones.ts";
import { parseDate } from "./dates.ts";

const NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
/** A day without a time means its morning: nobody wants mail at midnight. */
const MORNING = "8:00";
const PARTS_OF_DAY: Record<string, string> = {
  morning: MORNING,
  afternoon: "14:00",
  evening: "18:00",
  night: "18:00",
};
/** People write EST all year, and mean the clocks of New York. */
const REGIONS: [RegExp, string][] = [
  [/^e[sd]?t$/, "America/New_York"],
  [/^c[sd]?t$/, "America/Chicago"],
  [/^md?t$/, "America/Denver"],
  [/^p[sd]?t$/, "America/Los_Angeles"],
  [/^ces?t$/, "Europe/Berlin"],
];

const AMOUNT =
  /(\d+(?:\.\d+)?|\ban?\b) ?(mo(?:nths?)?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z])/g;
const UNIT_MS: Record<string, number> = { s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };
const NAMED_ZONE = /[ []([a-z]+(?:\/[a-z_-]+)+)\]?$/;
const PART_OF_DAY = /\b(?:at |in the )?(morning|afternoon|evening|night)\b/;
const PLAIN_CLOCK = String.raw`\d\d?(?::\d\d){1,2}(?:\.\d+)?(?: ?[ap]m)?|\d\d?(?:\.\d\d)? ?[ap]m`;
/** "9" and "9.30" are a time only where they cannot be a day. */
const BARE_CLOCK = String.raw`(?<=(?:at|day|tomorrow|\d{4},?) )\d\d?(?:\.\d\d)?(?=$| (?!jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]+$)`;
const ZONE = String.raw`z|(?:utc|gmt)?[+-][\d:]+|utc|msk|(?!sat|oct|sept)[a-z]{1,3}t`;
const CLOCK = new RegExp(String.raw`(?:^| |(?<=\d)t)(?:at )?(${PLAIN_CLOCK}|${BARE_CLOCK})(?: ?(${ZONE}))?(?=[ ,]|$)`);

export const two = (n: number) => String(n).padStart(2, "0");
export const dayOf = (date: Date) => `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;

/** By the calendar, so that the time of day survives a change of the clocks, and 31 January is followed by February. */
function shifted(time: number, days: number, months = 0): Date {
  const date = new Date(time);
  const last = new Date(date.getFullYear(), date.getMonth() + months + 1, 0).getDate();
  if (days || months) date.setMonth(date.getMonth() + months, Math.min(date.getDate(), last) + days);
  return date;
}

/** "in 1 hour and 30 minutes", "2d", "a week from now". */
function afterSpan(text: string, now: number): number | undefined {
  if (!/^(?:in|\+)?(?: |,|and)*(?:from now)?$/.test(text.replace(AMOUNT, "")) || !text.match(AMOUNT)) return undefined;
  return [...text.matchAll(AMOUNT)].reduce((time, [, typed = "", unit = ""]) => {
    const amount = typed.startsWith("a") ? 1 : Number(typed);
    const days = amount * (unit.startsWith("w") ? 7 : 1);
    if (unit.startsWith("mo")) return Number.isInteger(amount) ? shifted(time, 0, amount).getTime() : Number.NaN;
    if (/^[dw]/.test(unit) && Number.isInteger(days)) return shifted(time, days).getTime();
    return time + Math.round(amount * (UNIT_MS[unit.charAt(0)] ?? 0));
  }, now);
}

/** The days that these words can mean, in order. The first whose time is yet to come is taken. */
function daysMeant(words: string, now: number): string[] {
  const today = new Date(now);
  const inDays = (...counts: number[]) => counts.map((count) => dayOf(shifted(now, count)));
  if (!words) return inDays(-1, 0, 1, 2);
  const near = ["today", "tomorrow", "day after tomorrow"].indexOf(words);
  if (near >= 0) return inDays(near);
  if (words === "next month") return [dayOf(new Date(today.getFullYear(), today.getMonth() + 1, 1))];
  const [, which, name = "", week] = /^(this |next week |next )?([a-z]{3,9})\.?( next week)?$/.exec(words) ?? [];
  const weekday = name ? WEEKDAYS.findIndex((each) => each.startsWith(name)) : -1;
  if (weekday >= 0) {
    const from = (start: number, day: number) => (day - start + 7) % 7;
    if (week || which === "next week ") return inDays((from(today.getDay(), 1) || 7) + from(1, weekday));
    return inDays(from(today.getDay(), weekday) || (which === "this " ? 0 : 7));
  }
  const later = /[dw]|mo/.test(words) ? afterSpan(words, now) : undefined;
  if (later) return [dayOf(new Date(later))];
  const date = words.replace(/^[a-z]+,? (?=\d{4}-)/, "").replace(" of ", " ");
  const needsYear = /[a-z]{3}/.test(date) && !/\d{4}|\d[ -][a-z]+[ -]\d/.test(date);
  const inYear = (more: number) => parseDate(`${date} ${today.getFullYear() + more}`);
  // A day that has only just passed is a slip, and not meant for next year.
  const start = needsYear ? inYear(inYear(0) < shifted(now, -30).getTime() ? 1 : 0) : parseDate(date, now);
  const day = dayOf(new Date(start));
  // Otherwise the words hold a time that was not understood.
  return parseDate(day) === start ? [day] : [];
}

/** Throws for "at 3", which may mean either half of the day, and for "friday night at 1am", which may mean either day. */
function clockMeant(clock: string | undefined, part: string | undefined): string {
  if (!clock) return PARTS_OF_DAY[part ?? "morning"] ?? MORNING;
  const hour = Number.parseInt(clock, 10);
  const isAfterMidnight =
    /evening|night/.test(part ?? "") && !clock.endsWith("pm") && (hour < 4 || hour === 12 || clock.endsWith("am"));
  if (isAfterMidnight || (!part && hour < 7 && !/[:m]/.test(clock)))
    throw new Failure("invalid_argument", `${clock} could be read two ways`, "Add am or pm");
  if (clock.endsWith("m")) return clock;
  if (part && hour < 12) return `${clock} ${part === "morning" ? "am" : "pm"}`;
  return /[:.]/.test(clock) ? clock : `${clock}:00`;
}

const spelledOut = (typed: string) =>
  typed
    .toLowerCase()
    .replace(/(?<=\/[a-z_-]+) \(utc[+-][\d:]+\)/, "")
    .replace(/[()\s]+/g, " ")
    .trim()
    .replace(/(?<=\d ?[ap])\.m\.?/, "m")
    .replace(/\b[a-z]+\b/g, (word) => String(NUMBERS.indexOf(word) + 1 || word))
    .replace("half an hour", "30 minutes")
    .replace(/^pt(?=\d)|^p(?=\d+[dw]$)/, "")
    .replace(/\b(?:12 )?(?:noon|midday)\b/, "12:00")
    .replace("tonight", "today evening")
    .replace(/\bthis (?=morning|afternoon|evening)/, "today ");

/** Throws, or gives NaN, for what it cannot read. */
export function readPhrase(typed: string, now: number): number {
  const text = spelledOut(typed);
  const span = afterSpan(text, now);
  if (span !== undefined) return span;
  if (/^(now|[\d.]{10,}|\d{8}t.*)$/.test(text) && !/\..*\./.test(text)) return parseDate(text, now);

  const [, named] = NAMED_ZONE.exec(text) ?? [];
  const [, part] = PART_OF_DAY.exec(text) ?? [];
  const rest = text.replace(NAMED_ZONE, "").replace(PART_OF_DAY, "").replace(/ +/g, " ").trim();
  const [, clock, fixed = ""] = CLOCK.exec(rest) ?? [];
  const zone = fixed ? REGIONS.find(([names]) => names.test(fixed))?.[1] : named;
  const words = rest
    .replace(CLOCK, "")
    .replace(/^[ ,]*(?:on )?(?:the )?|[ ,]+$/g, "")
    .replace(/^next week$/, "monday")
    .replace(/^(?:this )?weekend$/, "saturday");
  if (!words && !clock && !part) return Number.NaN;
  const times = daysMeant(words, now).map((day) => {
    const wall = `${day} ${clockMeant(clock, part)}`;
    return zone ? (instantOf(parseDate(`${wall} utc`), zone) ?? Number.NaN) : parseDate(`${wall} ${fixed}`);
  });
  return times.find((time) => time > now - 60_000) ?? times[0] ?? Number.NaN;
}
