import { Ration } from "../ration.ts";
import { type Call, stopIfCancelled } from "./call.ts";

/** For whole messages and files, over all calls. */
export const wholeMail = new Ration();

const held = new WeakMap<Call, (() => void)[]>();

/** Waits until these bytes fit in memory, and counts them until the call ends. Wait for no lock after this. */
export async function hold(call: Call, bytes: number): Promise<void> {
  const giveBack = await wholeMail.take(bytes, held.has(call));
  if (giveBack) held.set(call, [...(held.get(call) ?? []), giveBack]);
  stopIfCancelled(call);
}

export function letGo(call: Call): void {
  for (const giveBack of held.get(call) ?? []) giveBack();
  held.delete(call);
}
