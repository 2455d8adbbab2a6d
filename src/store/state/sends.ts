import { codeOf } from "../../failure.ts";
import { DAY_MS } from "../../limits.ts";
import type { Database, Value } from "../sqlite.ts";
import type { Jobs } from "./jobs.ts";
import { randomId } from "./random-id.ts";
import type { SendRecord, SendStatus, SendSummary } from "./send-record.ts";
import type { Tickets } from "./tickets.ts";

export type { SendRecord, SendStatus };

const HELD_FOR_MS = DAY_MS;
/** How long the text of a send that failed or ended unknown can be had back. */
const KEPT_FOR_MS = 90 * DAY_MS;
export const HEARTBEAT_MS = 5_000;
const SILENT_FOR_MS = 12 * HEARTBEAT_MS;

const SELECT = `SELECT id, account, fingerprint, status, created, updated, summary, delivery, send_at AS sendAt, expires,
  approved, note, id IN (SELECT id FROM send_bytes) AS kept FROM sends`;
const STAMP = "UPDATE sends SET summary = json_set(summary, '$.ticket', ?) WHERE id = ?";

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** The outbox's journal. Each change of status names the one it comes from, so that it is true for one caller only. */
export class Sends {
  constructor(
    private readonly db: Database,
    private readonly jobs: Jobs,
    private readonly tickets: Tickets,
  ) {}

  /** Expires old held mail, and marks a send as unknown if its process has died. */
  settle(): void {
    const now = Date.now();
    const open = this.db.all<{ id: string; status: SendStatus; expires: number; updated: number; owner: number }>(
      "SELECT id, status, expires, updated, owner FROM sends WHERE status IN ('held', 'sending')",
    );
    for (const { id, status, expires, updated, owner } of open) {
      if (status === "held" && now >= expires) this.withdraw(id, "expired");
      if (status === "sending" && (!isRunning(owner) || now - updated > SILENT_FOR_MS)) {
        this.turn(id, "status = 'sending'", { status: "unknown" });
      }
    }
  }

  private select(where: string, ...values: Value[]): SendRecord[] {
    this.settle();
    return this.db
      .all<Omit<SendRecord, "summary"> & { summary: string }>(`${SELECT} WHERE ${where}`, ...values)
      .map((row) => ({ ...row, summary: JSON.parse(row.summary) }));
  }

  private turn(id: string, from: string, to: Record<string, Value>): boolean {
    const set = Object.keys(to).map((column) => `${column} = ?, `);
    const sql = `UPDATE sends SET ${set.join("")}updated = ? WHERE id = ? AND ${from}`;
    return this.db.transaction(() => {
      if (this.db.run(sql, ...Object.values(to), Date.now(), id).changes !== 1) return false;
      if (to.status !== "scheduled") this.tickets.remove(id);
      else this.db.run(STAMP, this.tickets.issue(id), id);
      return true;
    });
  }

  /** Whether scheduled mail comes from a backup or a copy of the state, and may have been sent or cancelled since. */
  isRestored({ id, summary }: SendRecord): boolean {
    return this.tickets.stampOf(id) !== summary.ticket;
  }

  get(id: string): SendRecord | undefined {
    return this.select("id = ?", id)[0];
  }

  held(): SendRecord[] {
    return this.select("status = 'held' ORDER BY rowid");
  }

  scheduled(): SendRecord[] {
    return this.select("status = 'scheduled' ORDER BY send_at");
  }

  /** Scheduled mail that only waits out `undo_send_seconds`. */
  imminent(): SendRecord[] {
    return this.scheduled().filter(({ sendAt, summary }) => sendAt !== summary.askedFor);
  }

  /** Mail that was scheduled, and whose time has come since then. */
  dueSince(account: string, since: number): SendRecord[] {
    return this.select("account = ? AND send_at BETWEEN ? AND ? ORDER BY send_at", account, since, Date.now());
  }

  heldWithToken(token: string): SendRecord | undefined {
    return this.select("status = 'held' AND token = ?", token)[0];
  }

  ofDraft(draftId: string): SendRecord[] {
    return this.select("summary ->> 'draftId' = ? ORDER BY rowid DESC", draftId);
  }

  recent(since: number, limit: number): SendRecord[] {
    return this.select("created >= ? ORDER BY rowid DESC LIMIT ?", since, limit);
  }

  /** The same message, if it waits or is under way, or may have arrived since `since`. */
  duplicate([exact = "", plain = exact]: string[], likeness: string, since: number): SendRecord | undefined {
    return this.select(
      `(likeness = ? OR fingerprint IN (?, ?) AND +likeness IS NULL)
       AND (status IN ('held', 'scheduled', 'sending') OR status IN ('sent', 'partial', 'unknown') AND updated >= ?)
       ORDER BY rowid DESC LIMIT 1`,
      likeness,
      exact,
      plain,
      since,
    )[0];
  }

  /** When each send since then started, oldest first. Those that surely failed do not count. */
  startedSince(account: string, since: number): number[] {
    const sql = `SELECT started FROM sends WHERE account = ? AND started >= ? AND status != 'failed'
      AND summary ->> 'request' IS NULL ORDER BY started`;
    return this.db.all<{ started: number }>(sql, account, since).map((row) => row.started);
  }

  /** Journals a message as held. Where nobody need approve it, the same transaction starts or schedules it. */
  add(
    account: string,
    entry: {
      fingerprint: string;
      likeness: string;
      summary: SendSummary;
      bytes: Buffer;
      token?: string;
      sendAt?: number;
    },
  ): string {
    const { fingerprint, likeness, summary, bytes, token = null, sendAt = null } = entry;
    const id = randomId("s");
    const now = Date.now();
    this.db.transaction(() => {
      // A failed attempt's text is not needed once the same message is here again.
      this.db.run(
        `DELETE FROM send_bytes WHERE EXISTS (SELECT 1 FROM sends WHERE sends.id = send_bytes.id
           AND (status = 'failed' AND likeness = ? OR status IN ('failed', 'unknown') AND updated < ?))`,
        likeness,
        now - KEPT_FOR_MS,
      );
      this.db.run(
        `INSERT INTO sends (id, account, fingerprint, likeness, status, created, updated, expires, token, summary, send_at)
         VALUES (?, ?, ?, ?, 'held', ?, ?, ?, ?, ?, ?)`,
        ...[id, account, fingerprint, likeness, now, now, now + HELD_FOR_MS, token, JSON.stringify(summary), sendAt],
      );
      this.db.run("INSERT INTO send_bytes VALUES (?, ?)", id, bytes);
    });
    return id;
  }

  bytesOf(id: string): Buffer | undefined {
    const row = this.db.get<{ bytes: Uint8Array }>("SELECT bytes FROM send_bytes WHERE id = ?", id);
    return row && Buffer.from(row.bytes.buffer, row.bytes.byteOffset, row.bytes.byteLength);
  }

  /** The message is elsewhere now, or is not wanted. */
  dropBytes(id: string, note: string | null = null): void {
    this.db.transaction(() => {
      this.db.run("DELETE FROM send_bytes WHERE id = ?", id);
      this.db.run("UPDATE sends SET note = ? WHERE id = ?", note, id);
    });
  }

  /** Makes it a send of this process. */
  start(id: string, from: "held" | "scheduled"): boolean {
    const to = { status: "sending", started: Date.now(), owner: process.pid, token: null, note: null };
    return this.turn(id, `status = '${from}'`, to);
  }

  schedule({ id, account }: Pick<SendRecord, "id" | "account">, sendAt: number, approved: boolean): boolean {
    return this.db.transaction(() => {
      const to = { status: "scheduled", send_at: sendAt, approved: Number(approved), token: null, note: null };
      if (!this.turn(id, "status = 'held'", to)) return false;
      this.jobs.add({ kind: "send", id }, account, sendAt);
      return true;
    });
  }

  /**
   * Puts back a send that surely sent nothing, or holds scheduled mail. It gets a whole day again.
   * A send can stand as `unknown` while its process was only asleep; if it was taken back meanwhile, that stands.
   */
  putBack(id: string, from: "sending" | "scheduled", status: "held" | "scheduled", note: string): boolean {
    const was = from === "sending" ? "status IN ('sending', 'unknown')" : "status = 'scheduled'";
    const to = { status, note, started: null, expires: Date.now() + HELD_FOR_MS };
    const wanted = "id IN (SELECT id FROM send_bytes) AND id NOT IN (SELECT id FROM jobs WHERE kind = 'draft')";
    return this.turn(id, `${was} AND ${wanted}`, to);
  }

  /** Ends the wait of held or scheduled mail. Unless it is discarded, a job saves its text as a draft. */
  withdraw(id: string, status: "rejected" | "replaced" | "expired" | "cancelled" | "drafted"): boolean {
    const from = status === "rejected" || status === "expired" ? "status = 'held'" : "status IN ('held', 'scheduled')";
    return this.db.transaction(() => {
      if (!this.turn(id, from, { status, token: null, note: null })) return false;
      this.jobs.remove({ kind: "send", id });
      const sql = "SELECT account FROM sends WHERE id = ? AND summary ->> 'request' IS NULL";
      const mail = this.db.get<{ account: string }>(sql, id);
      if (!mail || status === "rejected" || status === "replaced") this.dropBytes(id);
      else this.jobs.add({ kind: "draft", id }, mail.account);
      return true;
    });
  }

  stillSending(id: string): void {
    this.turn(id, "delivery IS NULL", { status: "sending" });
  }

  finish(id: string, status: SendStatus, delivery: string): void {
    this.turn(id, "true", { status, delivery });
  }

  /** For the Sent copy's outcome, which does not change when the send ended. */
  amend(id: string, delivery: string): void {
    this.db.run("UPDATE sends SET delivery = ? WHERE id = ?", delivery, id);
  }
}
