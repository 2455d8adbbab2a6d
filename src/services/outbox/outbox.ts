import type { Transport } from "../../backends/transport.ts";
import { Failure, toFailure } from "../../failure.ts";
import type { Account, Profile } from "../../messages/account.ts";
import { type Call, stopIfCancelled } from "../../messages/call.ts";
import { newToken } from "../../net/token.ts";
import type { SendRecord } from "../../store/state/sends.ts";
import { whoWillRun } from "../jobs.ts";
import { type Delivery, type Dispatch, type Done, waitingDelivery } from "./delivery.ts";
import { withHeartbeat } from "./dispatch.ts";
import { isTooLate, threadNow } from "./due.ts";
import { ApprovalNeeded, describeForApproval, type HeldMail, type OutboxItem } from "./held.ts";
import { type KeptDraft, keepAsDraft } from "./keep-as-draft.ts";
import { assertMayRequest, fingerprintOf } from "./policy.ts";
import { type CarryOut, itemOf, type Request } from "./request.ts";
import { Sender } from "./sender.ts";
import { heldMailOf, notHeld, openHeld, TIME_HAS_PASSED, type Waiting } from "./waiting.ts";

export type { HeldMail };

type Decided = Dispatch<Delivery | Done>;

/** More than a host's dialog can show. Such a message is held, where it can be read whole. */
const LONGEST_QUESTION = 50_000;

async function leaveHeld(profile: Profile, record: SendRecord, token: string, { present }: Call): Promise<Dispatch> {
  const delivery = { ...waitingDelivery(record), note: await present?.(record.id, token) };
  if (record.sendAt === null) return { delivery, warnings: [] };
  const waits = `Once approved, it waits for its time. ${whoWillRun(profile)}`;
  return { delivery, warnings: [record.sendAt > Date.now() ? waits : TIME_HAS_PASSED] };
}

/** The only way out. It alone holds the transports, the checks, the approval, the journal and the Sent copy. */
export class Outbox {
  private readonly sender: Sender;

  constructor(
    private readonly profile: Profile,
    transportOf: (account: Account) => Transport | null,
    private readonly carryOut: CarryOut = () => Promise.reject(new Error("Nothing carries out requests")),
  ) {
    this.sender = new Sender(profile, transportOf);
  }

  async send(account: Account, given: OutboxItem, sendAgain: boolean, call: Call): Promise<Dispatch> {
    this.sender.cleared(account, given.message.draft);
    const decided = await this.decide(call, fingerprintOf(given.message.draft));
    // The fingerprints are equal, so what was approved is mail too.
    if (decided) return decided as Dispatch;
    const item = given.sendAt ? { ...given, thread: await threadNow(account, given.message.draft) } : given;
    stopIfCancelled(call);
    if (account.mode === "ask") return this.hold(account, item, sendAgain, call);
    return this.sender.sendNow(account, item, sendAgain);
  }

  /** Carries out a rule or an unsubscribe batch. In any mode short of `send`, a person approves it first. */
  async request(account: Account, request: Request, call: Call): Promise<Decided> {
    assertMayRequest(account, request);
    const item = itemOf(account, request);
    const decided = await this.decide(call, fingerprintOf(item.message.draft));
    if (decided) return decided;
    stopIfCancelled(call);
    if (account.mode !== "send") return this.hold(account, item, false, call);
    return this.fulfil(account, request, false, () => this.sender.admit(account, item, true));
  }

  private async hold(account: Account, item: OutboxItem, sendAgain: boolean, call: Call): Promise<Dispatch> {
    const { state } = this.profile;
    const token = newToken();
    const id = state.transaction(() => this.sender.admit(account, item, sendAgain, token));
    const record = state.sends.get(id);
    if (!record) throw notHeld(id, record);
    const held = heldMailOf({ record, account, item });
    const question = describeForApproval(held.draft, held);
    if (call.approval && question.length <= LONGEST_QUESTION) throw new ApprovalNeeded(token, question, held);
    return leaveHeld(this.profile, record, token, call);
  }

  /** An answer counts only with the token that went out with the question, which no tool result contains. */
  private async decide(call: Call, fingerprint: string): Promise<Decided | undefined> {
    const { approval } = call;
    const { sends } = this.profile.state;
    if (!approval?.answer) return undefined;
    const record = sends.heldWithToken(approval.answer.token);
    if (!record)
      throw new Failure(
        "approval_declined",
        "This approval has been used or has expired",
        "Check get_activity before sending again",
      );
    const { token, verdict } = approval.answer;
    if (verdict === "none") return leaveHeld(this.profile, record, token, call);
    if (verdict === "yes" && record.fingerprint === fingerprint) {
      const waiting = await openHeld(this.profile, record.id);
      // The question named a time that is long past, so the answer is none to "now".
      return isTooLate(record) ? leaveHeld(this.profile, record, token, call) : this.release(waiting);
    }
    sends.withdraw(record.id, verdict === "yes" ? "replaced" : "rejected");
    if (verdict === "yes") return undefined;
    throw new Failure(
      "approval_declined",
      record.summary.request
        ? "The owner did not approve it, so nothing was done"
        : "The owner did not approve the message, so nothing was sent",
      "Ask what they want changed",
    );
  }

  /** Everything that waits for a person, oldest first. */
  async held(): Promise<HeldMail[]> {
    const all: HeldMail[] = [];
    for (const { id } of this.profile.state.sends.held()) {
      const held = await this.show(id).catch(() => undefined);
      if (held) all.push(held);
    }
    return all;
  }

  async show(id: string): Promise<HeldMail> {
    return heldMailOf(await openHeld(this.profile, id));
  }

  /**
   * Sends or schedules exactly what was held, once. After a failure that sent nothing it is still held.
   * For doors that a person stands at; no action can reach it.
   */
  async approve(id: string): Promise<Decided> {
    return this.release(await openHeld(this.profile, id));
  }

  private release({ record, account, item }: Waiting): Promise<Decided> {
    if (!item.request) return this.sender.release(account, item, true, () => record.id);
    assertMayRequest(account, item.request);
    return this.fulfil(account, item.request, true, () => record.id);
  }

  private async fulfil(account: Account, request: Request, approved: boolean, heldAs: () => string): Promise<Decided> {
    const { state } = this.profile;
    const id = state.transaction(() => {
      const id = heldAs();
      if (!state.sends.start(id, "held")) throw notHeld(id, state.sends.get(id));
      return id;
    });
    const end = (delivery: Delivery | Done) =>
      state.transaction(() => {
        state.sends.finish(id, delivery.status, JSON.stringify(delivery));
        state.sends.dropBytes(id);
        return delivery;
      });
    const none = { sent_copy: "skipped", recipients: [] } satisfies Partial<Delivery>;
    const carrying = this.carryOut(account, request, (item) => this.sender.sendCovered(account, item, approved));
    const ending = withHeartbeat(this.profile, id, carrying).then(
      ({ result, details, undoId }) => ({
        delivery: end({ ...none, status: "done", note: result, undo_id: undoId }),
        warnings: [],
        details,
      }),
      (error) => {
        const { reason } = toFailure(error);
        if (approved) state.sends.putBack(id, "sending", "held", `The last attempt failed (${reason}).`);
        else end({ ...none, status: "failed", note: reason });
        throw error;
      },
    );
    return this.sender.track(ending);
  }

  reject(typed: string): void {
    const { sends } = this.profile.state;
    const record = sends.get(typed.trim().toLowerCase());
    if (!record || !sends.withdraw(record.id, "rejected")) throw notHeld(typed, record);
  }

  /** Takes held or scheduled mail out of the outbox and leaves it in Drafts. */
  keepAsDraft(id: string): Promise<KeptDraft> {
    return this.sender.track(keepAsDraft(this.profile, id));
  }

  /** For the scheduler. */
  sendDue(account: Account, id: string): Promise<void> {
    return this.sender.sendDue(account, id);
  }

  drain(): Promise<void> {
    return this.sender.drain();
  }
}
