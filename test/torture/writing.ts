import { choose } from "./organising.ts";
import type { Random } from "./random.ts";
import { type Operation, type Planner, REFUSED, type Stage, textFor } from "./stage.ts";

/** A text and a recipient that no other message has. Some also go to a hidden reader, or to an address that is refused. */
function novelty(stage: Stage, random: Random) {
  const serial = stage.serial();
  return {
    token: `tk${serial}`,
    recipient: `r${serial}@x.test`,
    bcc: random.pick([[], [], ["hidden@x.test"], [REFUSED]]),
    body: textFor(`tk${serial}`),
  };
}

function sending(stage: Stage, recipient: string, operation: Operation): Operation {
  stage.repeatable.push({ ...operation, sends: () => [recipient] });
  return stage.repeatable.at(-1);
}

export const WRITING = {
  send(stage, random) {
    const { recipient, bcc, body } = novelty(stage, random);
    return sending(stage, recipient, {
      tool: "send_email",
      args: { recipients: [recipient], bcc, subject: "News", body },
    });
  },

  reply(stage, random) {
    const [original] = choose(stage, random, stage.places, 1);
    const { recipient, bcc, body } = novelty(stage, random);
    return (
      original &&
      sending(stage, recipient, {
        tool: "reply_email",
        args: { message_id: original.id, cc: [recipient], bcc, body, confirm: true },
        permits: [{ token: original.token, flags: "R" }],
      })
    );
  },

  forward(stage, random) {
    const [original] = choose(stage, random, stage.places, 1);
    const { recipient, bcc, body } = novelty(stage, random);
    const args = { email_id: original?.id, recipients: [recipient], bcc, body };
    return original && sending(stage, recipient, { tool: "forward_email", args });
  },

  /** What an assistant does after an error, a silence, or for no reason. */
  again: (stage, random) => random.pick(stage.repeatable.slice(-3)),

  draft(stage, random) {
    const { token, recipient, bcc, body } = novelty(stage, random);
    stage.drafts.set(token, [recipient]);
    return {
      tool: "create_draft",
      args: { to: [recipient], bcc, subject: "Plan", body },
      permits: [{ token, to: [stage.world.mailboxes.drafts] }],
      judge({ ending, data, text }, [permit]) {
        if (ending === "result") permit.claim = { what: text, holds: (copies) => copies.length === 1 };
        if (data?.draft_id) stage.mail.noteId(data.draft_id, token);
      },
    };
  },

  revise(stage, random) {
    const { drafts } = stage.world.mailboxes;
    const [draft] = choose(stage, random, [drafts], 1);
    if (!draft) return undefined;
    const { recipient } = novelty(stage, random);
    const versions = stage.mail.copiesOf(draft.token).length;
    stage.drafts.get(draft.token).push(recipient);
    return {
      tool: "update_draft",
      args: { draft_id: draft.id, to: [recipient], body: `${textFor(draft.token)} Now for ${recipient}.` },
      permits: [{ token: draft.token, to: [drafts] }],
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

  sendDraft(stage, random) {
    const [draft] = choose(stage, random, [stage.world.mailboxes.drafts], 1);
    if (!draft) return undefined;
    const sends = () => stage.drafts.get(draft.token);
    const operation: Operation = {
      tool: "send_draft",
      args: { draft_id: draft.id, confirm: true },
      sends,
      permits: [{ token: draft.token }],
      judge(_, [permit]) {
        // Asked when the round is judged: a draft may go only once it has been delivered.
        Object.defineProperty(permit, "erase", {
          get: () => sends().some((recipient) => stage.sends.wasDelivered(recipient)),
        });
      },
    };
    stage.repeatable.push(operation);
    return operation;
  },
} satisfies Record<string, Planner>;
