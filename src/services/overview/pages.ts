import { Failure } from "../../failure.ts";
import { type Entry, TIERS, type Tier, writtenAt } from "../../mail/triage/overview/mail.ts";
import { LISTS } from "../../mail/triage/overview/triage.ts";
import { countWithin, entrySize, lineSize } from "./size.ts";

const NAMES = [...LISTS, "other", "bulk"] as const;
type ListName = (typeof NAMES)[number];

/** The most that each list shows unless `limit` says otherwise. */
const MOST = {
  needs_reply: 25,
  attention: 10,
  invitations: 10,
  promised: 10,
  awaiting_reply: 15,
  suspect: 5,
  other: 40,
  bulk: 20,
};
/** A first page takes every sure entry, and those of the other tiers until its lists hold this many together. */
const ROOM: Record<Exclude<Tier, "sure">, number> = { unsure: 24, faint: 8 };
const FIRST_GROUPS = 4;
/** What entries and lines may take of a first page. With the groups and the checkpoint, that is under 10 kB. */
const BYTES = 8_100;
const LINES = { fewest: 4, most: 24, bytes: 700 };

const byRank = (a: Entry, b: Entry) =>
  TIERS.indexOf(a.tier) - TIERS.indexOf(b.tier) ||
  b.weight - a.weight ||
  b.mail.arrived - a.mail.arrived ||
  writtenAt(b.mail) - writtenAt(a.mail);

/** Cuts each list of an overview to one page. The cursor holds the period's start, so that later pages fit the first. */
export class Pager {
  readonly since: number | undefined;
  private readonly offsets: number[];
  private readonly left: string[] = [];

  constructor(
    cursor: string | undefined,
    private readonly limit: number | undefined,
  ) {
    if (cursor !== undefined && !new RegExp(`^o\\d{1,15}(\\.\\d{1,6}){${NAMES.length}}$`).test(cursor)) {
      throw new Failure(
        "invalid_argument",
        "cursor is not one that this tool gave",
        "Pass next_cursor from the last page, or leave it out",
      );
    }
    const [since, ...offsets] = cursor?.slice(1).split(".").map(Number) ?? [];
    this.since = since;
    this.offsets = NAMES.map((_, i) => offsets[i] ?? 0);
  }

  /** Ranks every list, and gives this page of each. */
  entries<T extends Entry>(listOf: (name: Exclude<ListName, "bulk">) => T[]) {
    const lists = LISTS.map((name) => ({ name, ranked: listOf(name).toSorted(byRank) }));
    const ranked = lists.flatMap(({ name, ranked }) => ranked.slice(0, MOST[name])).sort(byRank);
    const fitting = countWithin(ranked, entrySize, BYTES - LINES.bytes);
    const first = new Set(ranked.filter(({ tier }, place) => tier === "sure" || place < Math.min(ROOM[tier], fitting)));
    const pages = new Map<ListName, T[]>(
      lists.map(({ name, ranked }) => [name, this.cut(name, ranked, ranked.filter((each) => first.has(each)).length)]),
    );
    // What may be a need and finds no room as an entry still gets a line.
    const isDefault = this.since === undefined && this.limit === undefined;
    const crowdedOut = (isDefault ? lists : [])
      .flatMap(({ ranked }) => ranked.filter((each) => each.tier !== "faint" && !first.has(each)))
      .sort(byRank)
      .slice(0, LINES.most / 2);
    const without = (entries: T[], others: T[]) => {
      const mails = new Set(others.map(({ mail }) => mail));
      return entries.filter(({ mail }) => !mails.has(mail));
    };
    const rest = without(listOf("other"), [...first]).sort(byRank);
    const spare = [...first].reduce((bytes, each) => bytes - entrySize(each), BYTES);
    const room = Math.max(countWithin([...crowdedOut, ...rest].slice(0, LINES.most), lineSize, spare), LINES.fewest);
    const other = this.cut("other", rest, Math.max(room - crowdedOut.length, 0));
    return pages.set("other", without([...crowdedOut.slice(0, room), ...other], [...pages.values()].flat()));
  }

  groups<T>(ranked: T[]): T[] {
    return this.cut("bulk", ranked, FIRST_GROUPS);
  }

  private cut<T>(name: ListName, items: T[], firstPage: number): T[] {
    const place = NAMES.indexOf(name);
    const rest = items.slice(this.offsets[place]);
    const shown = rest.slice(0, this.limit ?? (this.since === undefined ? firstPage : MOST[name]));
    this.offsets[place] = (this.offsets[place] ?? 0) + shown.length;
    if (shown.length < rest.length) this.left.push(`${rest.length - shown.length} in ${name}`);
    return shown;
  }

  /** After every list has been paged. */
  next(since: number): { cursor: string | null; warnings: string[] } {
    if (this.left.length === 0) return { cursor: null, warnings: [] };
    return {
      cursor: `o${[Math.max(0, since), ...this.offsets].join(".")}`,
      warnings: [`More of lower rank follow (${this.left.join(", ")}); pass next_cursor as cursor.`],
    };
  }
}
