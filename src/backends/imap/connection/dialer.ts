import { createHash } from "node:crypto";
import { type Failure, isFailure } from "../../../failure.ts";
import type { Credential, Server } from "../../server.ts";
import { MailboxCache } from "./mailbox-cache.ts";
import { userNames } from "./quirks.ts";
import type { ImapSession } from "./session.ts";
import { signIn } from "./sign-in.ts";

/** Providers lock an account after a run of failed sign-ins. */
const REFUSAL_MS = 5 * 60_000;

const digestOf = (credential: Credential | null) =>
  createHash("sha256").update(JSON.stringify(credential)).digest("hex");

/** Opens connections one at a time, and does not offer again a credential that was just refused. */
export function createDialer(server: Server, signal: AbortSignal): () => Promise<ImapSession> {
  let users = userNames(server.user);
  let refusal: { digests: string[]; until: number; failure: Failure } | null = null;
  let underWay: Promise<ImapSession> | null = null;
  const cache = new MailboxCache();

  async function asAnyUser(credential: Credential | null, [user = "", ...others]: string[]): Promise<ImapSession> {
    try {
      const session = await signIn(server, user, credential, signal);
      users = [user];
      session.cache = cache;
      return session;
    } catch (error) {
      if (others.length && isFailure(error, "auth_failed")) return asAnyUser(credential, others);
      throw error;
    }
  }

  async function dial(refusedSoFar: string[] = []): Promise<ImapSession> {
    const renew = refusedSoFar.length > 0;
    const credential = await server.credential(renew);
    const digests = [...refusedSoFar, digestOf(credential)];
    if (!renew && refusal && Date.now() < refusal.until && refusal.digests.includes(digestOf(credential))) {
      throw refusal.failure;
    }
    try {
      return await asAnyUser(credential, users);
    } catch (error) {
      if (!isFailure(error, "auth_failed")) throw error;
      if (credential && "accessToken" in credential && !renew) return dial(digests);
      refusal = { digests, until: Date.now() + REFUSAL_MS, failure: error };
      throw error;
    }
  }

  return async () => {
    // Whoever waits for an attempt shares its failure.
    while (underWay) await underWay;
    underWay = dial().finally(() => {
      underWay = null;
    });
    return underWay;
  };
}
