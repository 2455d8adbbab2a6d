import { findIana } from "windows-iana";
import { DAY_MS } from "../limits.ts";

function clockOf(timeZone: string): Intl.DateTimeFormat | null {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    return null;
  }
}

function offsetAt(clock: Intl.DateTimeFormat, time: number): number {
  const [, sign = "+", hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(clock.format(time)) ?? [];
  return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/**
 * The instant at which a zone's clocks show `wall` (given as if it were UTC), or null for a zone that is not known.
 * Takes IANA names, also behind a vendor's prefix, and Windows names.
 */
export function instantOf(wall: number, zone: string): number | null {
  const steps = zone.split("/");
  const names = [findIana(zone, "001")?.[0] ?? zone, steps.slice(-3).join("/"), steps.slice(-2).join("/")];
  const clock = names.map(clockOf).find(Boolean);
  if (!clock) return null;
  // RFC 5545: a time that occurs twice is the first, and one that is skipped takes the offset from before the gap.
  const [before, after] = [offsetAt(clock, wall - DAY_MS), offsetAt(clock, wall + DAY_MS)];
  return wall - ([before, after].find((offset) => offsetAt(clock, wall - offset) === offset) ?? before);
}
