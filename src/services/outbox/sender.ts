import type { Transport } from "../../backends/transport.ts";
import { toFailure } from "../../failure.ts";
import { formatAddress, sameAddress } from "../../mail/address.ts";
import { type Draft, recipientsOf } from "../../mail/compose/draft.ts";
import type { Address } from "../../mail/message.ts";
import type { Account, Profile } from "../../messages/account.ts";
import { canOutliveHost, whoWillRun } from "../jobs.ts";
import { assertWithinLimits } from "../outgoing.ts";
import { type Dispatch, waitingDelivery } from "./delivery.ts";
import { type Attempt, dispatch } from "./dispatch.ts";
import { changeSince, reasonToHold } from "./due.ts";
import { type OutboxItem, packHeld, redated, unpackHeld } from "./held.ts";
import { assertNotDuplicate, assertUnderRate, fingerprintOf, likenessOf, objectionTo } from "./policy.ts";
import { notHeld } from "./waiting.ts";

/** The outbox's way from the journal to a transport. Whether a person must approve first is the outbox's to say. */
export class Sender {
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(
    private readonly profile: Profile,
    private readonly transportOf: (account: Account) => Transport | null,
  ) {}

  /** Throws unless the account may send this now. */
  cleared(account: Account, draft: Draft): Transport {
    const objection = objectionTo(account, draft);
    if (objection) throw objection;
    assertWithinLimits(draft);
    const transport = this.transportOf(account);
    if (!transport) throw new Error(`Account ${account.name} has no transport`);
    return transport;
  }

  /** Journals a message as held. Call it in a transaction, so that two processes cannot both find that they are first. */
  admit(account: Account, item: OutboxItem, sendAgain: boolean, token?: string): string {
    const { sends } = this.profile.state;
    const { draft } = item.message;
    if (!sendAgain) assertNotDuplicate(sends, draft);
    if (!item.request) assertUnderRate(sends, account);
    const draftId = item.followUp.draft?.emailId;
    // A new version of a draft replaces the one that waits, or both could go.
    for (const earlier of draftId ? sends.ofDraft(draftId) : []) sends.withdraw(earlier.id, "replaced");
    const { subject, to, cc, bcc } = draft;
    const recipients = recipientsOf(draft);
    const isIn = (list: Address[], address: string) => list.some((each) => sameAddress(each.address, address));
    const copied = recipients.filter((address) => !isIn(to, address));
    const summary = {
      from: formatAddress(draft.from),
      recipients,
      cc: copied.filter((address) => isIn(cc, address)),
      bcc: copied.filter((address) => !isIn(cc, address) && isIn(bcc, address)),
      subject,
      draftId,
      askedFor: item.sendAt,
      request: item.request?.kind,
    };
    const prints = { fingerprint: fingerprintOf(draft), likeness: likenessOf(draft) };
    return sends.add(account.key, { ...prints, summary, bytes: packHeld(item), token, sendAt: item.sendAt });
  }

  /** Sends or schedules held mail. `heldAs` gives its id, in the same transaction. */
  async release(account: Account, item: OutboxItem, approved: boolean, heldAs: () => string): Promise<Dispatch> {
    const transport = this.cleared(account, item.message.draft);
    const { state } = this.profile;
    const now = Date.now();
    const sendAt = Math.max(item.sendAt ?? 0, now + account.undoSendMs);
    const id = state.transaction(() => {
      const id = heldAs();
      // What waits out `undo_send_seconds` is as good as started, and must be refused now and not held unseen later.
      const ahead = sendAt === item.sendAt ? [] : state.sends.imminent().filter((each) => each.account === account.key);
      assertUnderRate(state.sends, account, ahead.length);
      const released =
        sendAt > now
          ? state.sends.schedule({ id, account: account.key }, sendAt, approved)
          : state.sends.start(id, "held");
      if (!released) throw notHeld(id, state.sends.get(id));
      return id;
    });
    if (sendAt === now) {
      const dated = item.sendAt ? redated(item, now) : item;
      return this.attempt({ account, transport, id, item: dated, from: approved ? "held" : undefined });
    }
    const stays = sendAt !== item.sendAt && canOutliveHost();
    const who = stays ? "Postwright keeps running until it has gone." : whoWillRun(this.profile);
    const note = `Until then, undo cancels it and leaves a draft. ${who}`;
    return { delivery: { ...waitingDelivery({ id, status: "scheduled", sendAt }), note }, warnings: [] };
  }

  /** For mail that needs no approval of its own. */
  sendNow(account: Account, item: OutboxItem, sendAgain: boolean): Promise<Dispatch> {
    return this.release(account, item, false, () => this.admit(account, item, sendAgain));
  }

  /** For mail that the approval of a request covers. */
  sendCovered(account: Account, item: OutboxItem, approved: boolean): Promise<Dispatch> {
    return this.release(account, item, approved, () => this.admit(account, item, false));
  }

  /** The `send` job. It throws to be tried again. */
  async sendDue(account: Account, id: string): Promise<void> {
    const { state } = this.profile;
    const job = { kind: "send", id } as const;
    const [record, bytes] = [state.sends.get(id), state.sends.bytesOf(id)];
    // Approving it anew may have scheduled it again meanwhile.
    const finish = () => state.transaction(() => state.sends.get(id)?.status === "scheduled" || state.jobs.remove(job));
    if (record?.status !== "scheduled" || !bytes) return void finish();
    const item = await unpackHeld(bytes);
    const { draft } = item.message;
    const objection = () =>
      reasonToHold(this.profile, account, record, () => {
        this.cleared(account, draft);
        assertUnderRate(state.sends, account);
      });
    const objected = objection();
    // Also for mail that is held anyway: whoever approves it should know of an answer.
    const changed = await changeSince(this.profile, account, record, item).catch((error) => {
      if (objected) return undefined;
      state.sends.putBack(id, "scheduled", "scheduled", `The last attempt failed (${toFailure(error).reason}).`);
      throw error;
    });
    const transport = state.transaction(() => {
      // Asked again, since the machine may have slept, or its clock been set, during the search.
      const reason = [objected ?? objection(), changed].filter(Boolean).join(" ");
      if (reason) state.sends.putBack(id, "scheduled", "held", reason);
      if (reason || Date.now() < (record.sendAt ?? 0)) return undefined;
      const cleared = this.cleared(account, draft);
      return state.sends.start(id, "scheduled") ? cleared : undefined;
    });
    if (transport) {
      const attempt = { account, transport, id, item: redated(item, Date.now()) };
      const { failure } = await this.attempt({ ...attempt, from: "scheduled" });
      if (failure && state.sends.get(id)?.status === "scheduled") throw failure;
    }
    finish();
  }

  private attempt(attempt: Attempt): Promise<Dispatch> {
    return this.track(dispatch(this.profile, attempt, (filing) => this.track(filing)));
  }

  track<T>(work: Promise<T>): Promise<T> {
    this.underWay.add(work);
    return work.finally(() => this.underWay.delete(work));
  }

  async drain(): Promise<void> {
    while (this.underWay.size > 0) await Promise.allSettled(this.underWay);
  }
}
