import type { Outcome } from "../../backends/backend.ts";
import { batches } from "../../batches.ts";
import { Failure, isFailure, toFailure } from "../../failure.ts";
import type { Placement } from "../../mail/email.ts";
import type { Operation } from "../../store/state/changes.ts";
import type { Account } from "../account.ts";
import { type Call, stopIfCancelled } from "../call.ts";
import type { Handle } from "../ids/handle.ts";
import { withoutRepeats } from "../ids/handle.ts";
import { internalsOf } from "../internals.ts";
import { placementsOf } from "../read.ts";
import { isUnsure, quietly, Writer } from "./writer.ts";

export interface Change {
  result: string;
  changed: number;
  failed: { emailId: string; failure: Failure }[];
  undoId: string | null;
  warnings?: string[];
}

export interface Item<Step> {
  emailId: string;
  placement: Placement;
  step: Step;
}

/** One kind of change to messages. */
export interface Work<Step> {
  operation: Operation;
  undoes?: string;
  /** It finishes an earlier change, and so also reaches what `allowed_senders` has hidden since. */
  continues?: boolean;
  /** What to do to a message as it stands now: a step, a reason not to, or null if it is already as wanted. */
  plan(placement: Placement, emailId: string): Step | Failure | null;
  /** Takes the steps. Answers in the order given. */
  apply(writer: Writer, items: Item<Step>[], changeId: string): Promise<Outcome<unknown>[]>;
  /** "Moved 3 messages to Archive", given "3 messages". */
  describe(count: string): string;
  /** What was asked for, so that a preview confirms only the same request. */
  request?: string;
  /** Filled in by `apply`. */
  warnings?: Set<string>;
}

const BATCH = 1_000;

export const countOf = (n: number) => `${n.toLocaleString("en")} message${n === 1 ? "" : "s"}`;

/** Applies `run` to each group of items, and answers for every item even when a whole group fails. */
export async function inGroups<Step, T>(
  groups: Iterable<Item<Step>[]>,
  items: Item<Step>[],
  run: (group: Item<Step>[], step: Step) => Promise<Outcome<T>[]>,
): Promise<Outcome<T>[]> {
  const outcomes = new Map<Item<Step>, Outcome<T> | undefined>();
  let lastFailure = new Failure("provider_error", "The provider did not answer for this message", "Try again");
  for (const group of groups) {
    try {
      const results = group[0] ? await run(group, group[0].step) : [];
      for (const [i, item] of group.entries()) outcomes.set(item, results[i]);
    } catch (error) {
      lastFailure = toFailure(error);
      for (const item of group) outcomes.set(item, { ok: false, failure: lastFailure });
    }
  }
  return items.map((item) => outcomes.get(item) ?? { ok: false, failure: lastFailure });
}

/** Every change to messages passes here: the mode is checked, and each step is journalled before it is taken. */
export async function change<Step extends object>(
  account: Account,
  handles: Handle[],
  work: Work<Step>,
  call: Call = {},
): Promise<Change> {
  const writer = new Writer(account);
  const { changes } = internalsOf(account).state;
  const unique = withoutRepeats(handles);
  const id = changes.begin(account.key, work.operation, work.undoes);
  const failed: Change["failed"] = [];
  let changed = 0;
  let unsure = 0;
  let done = 0;
  let stopped: Failure | undefined;

  for (const batch of batches(unique, BATCH)) {
    const items: Item<Step>[] = [];
    const refused: Change["failed"] = [];
    try {
      stopIfCancelled(call);
      const placements = await placementsOf(account, batch, work.continues ?? work.undoes !== undefined);
      for (const [i, { emailId }] of batch.entries()) {
        const found = placements[i];
        if (!found) continue;
        const step = found.ok ? work.plan(found.value, emailId) : found.failure;
        if (step instanceof Failure) refused.push({ emailId, failure: step });
        else if (step && found.ok) items.push({ emailId, placement: found.value, step });
      }
      changes.plan(id, items);
    } catch (error) {
      stopped = toFailure(error);
      break;
    }
    failed.push(...refused);
    const outcomes = items.length > 0 ? await work.apply(writer, items, id) : [];
    const untouched: string[] = [];
    for (const [i, { emailId }] of items.entries()) {
      const outcome = outcomes[i];
      if (outcome?.ok !== false) changed++;
      else failed.push({ emailId, failure: outcome.failure });
      if (outcome?.ok === false && isUnsure(outcome.failure)) unsure++;
      else if (outcome?.ok === false) untouched.push(emailId);
    }
    quietly(() => changes.removeSteps(id, untouched));
    done += batch.length;
    call.progress?.(done, unique.length);
  }

  for (const { emailId } of unique.slice(done)) if (stopped) failed.push({ emailId, failure: stopped });
  const same = unique.length - changed - failed.length;
  const result = [
    `${work.describe(countOf(changed))}.`,
    same > 0 && `${countOf(same)} needed no change.`,
    failed.length > unsure && `${countOf(failed.length - unsure)} failed.`,
    unsure > 0 && `For ${countOf(unsure)} the outcome is unknown: look before trying again.`,
  ]
    .filter(Boolean)
    .join(" ");
  const kept =
    quietly(() => {
      if (unsure > 0) changes.markUnsure(id);
      return changes.finish(id, result, changed);
    }) ?? true;
  if (changed + unsure === 0) {
    const common =
      stopped ??
      failed.find(({ failure }) => isFailure(failure, "unsupported", "mailbox_not_found", "permission_denied"))
        ?.failure;
    if (common) throw common;
  }
  return {
    result,
    changed,
    failed,
    undoId: kept && work.operation.kind !== "erase" ? id : null,
    warnings: [...(work.warnings ?? [])],
  };
}
