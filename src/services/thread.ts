import type { Outcome } from "../backends/backend.ts";
import { fetchInChunks } from "../backends/fetch-budget.ts";
import { ok, unwrap } from "../backends/outcome.ts";
import { batches } from "../batches.ts";
import { LIMITS } from "../limits.ts";
import { dateOf, type IdentifiedMessage, withTextCut } from "../mail/email.ts";
import { or, type Query } from "../mail/query/query.ts";
import { threadLinks } from "../mail/thread-id.ts";
import type { Account } from "../messages/account.ts";
import { despiteLostIndex, findEmails, indexCovers } from "../messages/find/find.ts";
import { contentKey } from "../messages/ids/by-message-id.ts";
import type { Handle } from "../messages/ids/handle.ts";
import { handleOf } from "../messages/ids/handle.ts";
import { mailboxesOf, storesIn } from "../messages/mailboxes.ts";
import { readEmails } from "../messages/read.ts";
import { visibilityOf } from "../messages/visibility.ts";
import { ifBouncesKnown, withBounces } from "./bounces.ts";

const MOST_FROM_A_PROVIDER = 500;
const MOST_ROUNDS = 25;

async function fromIndex(account: Account, emailId: string): Promise<IdentifiedMessage[] | undefined> {
  const stores = storesIn(await mailboxesOf(account));
  const [anchor] = (await indexCovers(account, stores)) ? account.mailIndex.get([emailId]) : [];
  const visible = await visibilityOf(account);
  return anchor && visible(anchor) ? account.mailIndex.thread(account.key, anchor.threadId).filter(visible) : undefined;
}

/** Follows Message-IDs outwards until no new one turns up, since some programs name only the parent. */
async function byFollowingLinks(handle: Handle): Promise<{ emails: IdentifiedMessage[]; gaps: string[] }> {
  const { account } = handle;
  const anchor = withTextCut(unwrap((await readEmails(account, [handle], "text"))[0]), LIMITS.skimLength);
  const mailboxes = storesIn(await mailboxesOf(account));
  const found = new Map([[anchor.emailId, anchor]]);
  const asked = new Set<string>();
  const gaps = new Set<string>();
  async function take(query: Query, belongs = (_: IdentifiedMessage) => true): Promise<void> {
    const page = { order: "oldest", offset: 0, limit: MOST_FROM_A_PROVIDER } as const;
    const result = await findEmails([{ account, mailboxes, query, named: false }], page, "headers");
    for (const email of result.emails.filter(belongs)) if (!found.has(email.emailId)) found.set(email.emailId, email);
    for (const gap of result.gaps) gaps.add(gap);
  }

  // Outlook may link by Thread-Index alone, which few providers can search for.
  const { conversation, subject } = anchor.message;
  const topic = subject?.replace(/^(\S{1,12}[:：]\s*)+/, "").trim();
  if (conversation && topic) {
    await take(
      { kind: "contains", field: "subject", value: topic },
      ({ message }) => message.conversation === conversation,
    );
  }
  for (let round = 0; ; round++) {
    const links = [...new Set([...found.values()].flatMap(({ message }) => threadLinks(message)))].filter(
      (id) => !asked.has(id),
    );
    if (links.length === 0) break;
    if (round === MOST_ROUNDS || found.size >= MOST_FROM_A_PROVIDER || asked.size >= 2 * MOST_FROM_A_PROVIDER) {
      gaps.add("This conversation is too long to follow whole without a complete index, so some of it is missing.");
      break;
    }
    for (const batch of batches(links.slice(0, MOST_FROM_A_PROVIDER), 20)) {
      const query = or(
        ...batch.flatMap((id): Query[] => [
          { kind: "messageId", id },
          { kind: "references", id },
        ]),
      );
      await take(query);
      for (const id of batch) asked.add(id);
    }
  }
  const emails = [...found.values()].sort((a, b) => dateOf(a) - dateOf(b));
  return {
    emails: emails.map((email) => ({ ...email, threadId: emails[0]?.threadId ?? email.threadId })),
    gaps: [...gaps],
  };
}

/** A conversation from every mailbox, oldest first, with its text. A message that is in two places stands once. */
export async function readThread(handle: Handle): Promise<{ emails: IdentifiedMessage[]; gaps: string[] }> {
  const { account, emailId } = handle;
  const indexed = await despiteLostIndex(() => fromIndex(account, emailId));
  const { emails: linked, gaps } = indexed ? { emails: indexed, gaps: [] as string[] } : await byFollowingLinks(handle);
  const emails = (await ifBouncesKnown(account, gaps, (more) => withBounces(account, linked, more))) ?? linked;
  const bare = emails
    .filter(({ message }) => message.extent !== "whole" && message.text.length < LIMITS.skimLength)
    .map((email) => handleOf(account, email.emailId));
  const read = new Map<string, Outcome<IdentifiedMessage> | undefined>();
  for await (const [{ emailId: id }, outcome] of fetchInChunks(bare, (some, budget) =>
    readEmails(account, some, "text", budget),
  )) {
    read.set(id, outcome?.ok ? ok(withTextCut(outcome.value, LIMITS.skimLength)) : outcome);
  }
  const unique = new Map<string, IdentifiedMessage>();
  for (const listed of emails) {
    const outcome = read.get(listed.emailId);
    if (outcome?.ok === false) {
      if (outcome.failure.code !== "not_found")
        gaps.push(`${listed.emailId} could not be read: ${outcome.failure.message}`);
      continue;
    }
    const email = outcome ? { ...outcome.value, threadId: listed.threadId } : listed;
    const key = contentKey(email);
    if (!unique.has(key) || email.emailId === emailId) unique.set(key, email);
  }
  return { emails: [...unique.values()], gaps };
}
