import { composeNew, draftOf, reviseDraft } from "../../mail/compose/compose.ts";
import type { Draft } from "../../mail/compose/draft.ts";
import { isFromMarkdown } from "../../mail/compose/rich/markup.ts";
import { plainPassage } from "../../mail/compose/rich/new-text.ts";
import { type Revised, reviseHtml, reviseToRich } from "../../mail/compose/rich/revise.ts";
import { type Account, authorOf } from "../../messages/account.ts";
import type { Whole } from "../../messages/read-whole.ts";
import { asPlainText, formatOf, ONLY_PLAIN, wordsOf } from "./format.ts";
import { plainSignatureOf, signatureOf } from "./signature.ts";
import type { Request, Written } from "./write.ts";

type Edits = Omit<Request, "attachments" | "html"> & {
  subject?: string;
  /** In place of the draft's files. */
  attachments?: Request["attachments"];
  moreFiles: Request["attachments"];
};

async function withNewWords(account: Account, draft: Draft, body: string, format: Edits["format"]): Promise<Revised> {
  const { html } = draft;
  const { rich, fallsBack } = formatOf(account, format ?? (isFromMarkdown(html) ? "rich" : undefined));
  const words = wordsOf({ body });
  if (html === null && rich) return reviseToRich(draft, words, await signatureOf(account));
  const signature = await plainSignatureOf(account);
  if (html !== null && account.takesMime) {
    return reviseHtml(draft, html, rich ? words : { kind: "plain", source: body }, plainPassage(signature));
  }
  const text = fallsBack ? await asPlainText(words) : body;
  return { draft: reviseDraft(draft, signature, { text }), warnings: fallsBack || html !== null ? [ONLY_PLAIN] : [] };
}

/** A stored draft's next version. An HTML draft stays one, whatever the format: that only says how `body` is read. */
export async function rewriteDraft({ account, message }: Whole, edits: Edits): Promise<Written> {
  const author = authorOf(account, edits.from);
  const changed = reviseDraft(draftOf(message, author.from), "", {
    ...edits,
    from: edits.from ? author.from : undefined,
  });
  const isNew = ({ name, content }: Edits["moreFiles"][number]) =>
    !changed.attachments.some((file) => file.name === name && file.content.equals(content));
  const filled = { ...changed, attachments: [...changed.attachments, ...edits.moreFiles.filter(isNew)] };
  const { draft, warnings } =
    edits.body === undefined
      ? { draft: filled, warnings: [] }
      : await withNewWords(account, filled, edits.body, edits.format);
  // Gmail would merge two versions that share a Message-ID, and removing the old would then remove both.
  const { messageId, date } = composeNew(author, {});
  return { account, draft: { ...draft, messageId, date }, warnings };
}
