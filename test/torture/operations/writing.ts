import { type EpisodeFixture, type Operation, type Planner, REFUSED, textFor } from "../episode-fixture.ts";
import type { Random } from "../random.ts";
import { choose } from "./organising.ts";

/** A text and a recipient that no other message has. Some also go to a hidden reader, or to an address that is refused. */
function novelty(fixture: EpisodeFixture, random: Random) {
  const serial = fixture.serial();
  return {
    token: `tk${serial}`,
    recipient: `r${serial}@x.test`,
    bcc: random.pick([[], [], ["hidden@x.test"], [REFUSED]]),
    body: textFor(`tk${serial}`),
  };
}

function sending(fixture: EpisodeFixture, recipient: string, operation: Operation): Operation {
  fixture.repeatable.push({ ...operation, sends: () => [recipient] });
  return fixture.repeatable.at(-1);
}

export const WRITING = {
  send(fixture, random) {
    const { recipient, bcc, body } = novelty(fixture, random);
    return sending(fixture, recipient, {
      tool: "send_email",
      args: { recipients: [recipient], bcc, subject: "News", body },
    });
  },

  reply(fixture, random) {
    const [original] = choose(fixture, random, fixture.places, 1);
    const { recipient, bcc, body } = novelty(fixture, random);
    return (
      original &&
      sending(fixture, recipient, {
        tool: "reply_email",
        args: { message_id: original.id, cc: [recipient], bcc, body, confirm: true },
        permits: [{ token: original.token, flags: "R", answered: true }],
      })
    );
  },

  forward(fixture, random) {
    const [original] = choose(fixture, random, fixture.places, 1);
    const { recipient, bcc, body } = novelty(fixture, random);
    const args = { email_id: original?.id, recipients: [recipient], bcc, body };
    return original && sending(fixture, recipient, { tool: "forward_email", args });
  },

  /** What an assistant does after an error, a silence, or for no reason. */
  again: (fixture, random) => random.pick(fixture.repeatable.slice(-3)),

  draft(fixture, random) {
    const { token, recipient, bcc, body } = novelty(fixture, random);
    fixture.drafts.set(token, [recipient]);
    return {
      tool: "create_draft",
      args: { to: [recipient], bcc, subject: "Plan", body },
      permits: [{ token, to: [fixture.world.mailboxes.drafts] }],
      judge({ ending, data, text }, [permit]) {
        if (ending === "result") permit.claim = { what: text, holds: (copies) => copies.length === 1 };
        if (data?.draft_id) fixture.mail.noteId(data.draft_id, token);
      },
    };
  },

  revise(fixture, random) {
    const { drafts } = fixture.world.mailboxes;
    const [draft] = choose(fixture, random, [drafts], 1);
    if (!draft) return undefined;
    const { recipient } = novelty(fixture, random);
    const versions = fixture.mail.copiesOf(draft.token).length;
    fixture.drafts.get(draft.token).push(recipient);
    return {
      tool: "update_draft",
      args: { draft_id: draft.id, to: [recipient], body: `${textFor(draft.token)} Now for ${recipient}.` },
      permits: [{ token: draft.token, to: [drafts], version: { recipient } }],
      judge({ ending, data, text }, [permit]) {
        if (ending !== "result") return;
        const warned = data.warnings?.length > 0;
        permit.claim = {
          what: text,
          holds: (copies) =>
            copies.some((copy) => copy.recipient === recipient) && (warned || copies.length === versions),
        };
      },
    };
  },

  sendDraft(fixture, random) {
    const [draft] = choose(fixture, random, [fixture.world.mailboxes.drafts], 1);
    if (!draft) return undefined;
    const operation: Operation = {
      tool: "send_draft",
      args: { draft_id: draft.id, confirm: true },
      sends: () => fixture.drafts.get(draft.token),
      permits: [{ token: draft.token, wasDelivered: ({ recipient }) => fixture.sends.wasDelivered(recipient) }],
    };
    fixture.repeatable.push(operation);
    return operation;
  },
} satisfies Record<string, Planner>;
