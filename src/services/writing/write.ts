import { ownAddresses } from "../../accounts/naming.ts";
import type { Format } from "../../config/config.ts";
import { isFailure } from "../../failure.ts";
import { MIB } from "../../limits.ts";
import { composeForward, composeNew, composeReply } from "../../mail/compose/compose.ts";
import type { Draft } from "../../mail/compose/draft.ts";
import type { Recipients } from "../../mail/compose/recipients.ts";
import { renderSigned } from "../../mail/compose/rich/new-text.ts";
import { forwarded, lostInPlainText, quoted } from "../../mail/compose/rich/original.ts";
import { withHtml } from "../../mail/compose/rich/rich.ts";
import { plainVersionOf } from "../../mail/compose/wording.ts";
import { dateOf, type IdentifiedMessage } from "../../mail/email.ts";
import type { Attachment, Envelope, Header } from "../../mail/message.ts";
import { type Account, authorOf } from "../../messages/account.ts";
import type { Call } from "../../messages/call.ts";
import type { Handle } from "../../messages/ids/handle.ts";
import { readOne } from "../../messages/read.ts";
import { readHeaders, readWhole, type Whole } from "../../messages/read-whole.ts";
import { asPlainText, formatOf, ONLY_PLAIN, wordsOf } from "./format.ts";
import { plainSignatureOf, signatureOf } from "./signature.ts";

export interface Request extends Partial<Recipients> {
  from?: string;
  format?: Format;
  body?: string;
  html?: string;
  attachments: Attachment[];
}

/** A composed message, to be previewed, saved or sent. */
export interface Written {
  account: Account;
  draft: Draft;
  /** What composing it had to leave out. */
  warnings: string[];
  /** The message that it answers. */
  answers?: { account: Account; email: IdentifiedMessage };
}

/** Two optional headers are not worth the download of a larger message. */
const LARGEST_FOR_HEADERS = 5 * MIB;

export const NO_QUOTE = "The original has no readable text, so the reply holds only the new text.";

/** The author and the new text. In rich mail `own` is that text with its signature, so the author adds none. */
async function begin(account: Account, request: Request, original?: Envelope) {
  const { from } = authorOf(account, request.from, original);
  const { rich, fallsBack } = formatOf(account, request.format);
  if (rich) {
    const own = await renderSigned(wordsOf(request), request.attachments, await signatureOf(account));
    return { author: { from, signature: "" }, own, text: own.text, attachments: own.files, warnings: own.warnings };
  }
  const author = { from, signature: await plainSignatureOf(account) };
  const text = fallsBack ? await asPlainText(wordsOf(request)) : undefined;
  return { author, text, attachments: request.attachments, warnings: fallsBack ? [ONLY_PLAIN] : [] };
}

export async function writeNew(
  account: Account,
  request: Request & Partial<Pick<Draft, "subject" | "replyTo" | "inReplyTo" | "references">>,
): Promise<Written> {
  const { author, own, text, attachments, warnings } = await begin(account, request);
  const content = text === undefined ? { text: request.body, html: request.html } : { text, html: null };
  const draft = composeNew(author, { ...request, ...content, attachments });
  return { account, draft: own ? withHtml(draft, own) : draft, warnings };
}

/** A reply can do without them, so a provider that cannot be reached does not stop its preview. */
async function headersOf(account: Account, email: IdentifiedMessage): Promise<Header[] | undefined> {
  return email.size > LARGEST_FOR_HEADERS ? undefined : readHeaders(account, email).catch(() => undefined);
}

/** Apple Mail may hold only the text of a message, which is enough to answer it. */
function wholeIfThere(handle: Handle, call: Call): Promise<Whole | undefined> {
  return readWhole(handle, call).catch((error) =>
    isFailure(error, "not_downloaded") ? undefined : Promise.reject(error),
  );
}

/** One way to make a reply. With `onlyShown`, what no preview shows may be left out. */
export async function writeReply(
  account: Account,
  handle: Handle,
  request: Request & { replyAll: boolean; subject?: string; onlyShown?: boolean },
  call: Call,
): Promise<Written & { email: IdentifiedMessage; quoted: boolean }> {
  const holder = handle.account;
  const whole = formatOf(account, request.format).rich ? await wholeIfThere(handle, call) : undefined;
  const email = whole ? { ...whole.email, message: whole.message } : await readOne(handle, "text");
  const needsHeaders = request.replyAll || (account.takesMime && !request.onlyShown);
  const headers = whole?.message.headers ?? (needsHeaders ? await headersOf(holder, email) : []);
  const { author, own, text, attachments, warnings } = await begin(account, request, email.message);
  const plain = composeReply(author, email, {
    ...request,
    text: text ?? (request.html === undefined ? (request.body ?? "") : plainVersionOf(request.html)),
    attachments,
    headers,
    own: [...ownAddresses(account), ...ownAddresses(holder)],
  });
  const original = whole?.message ?? { ...email.message, html: null, attachments: [], headers: [] };
  const quote = own && (await quoted(original, dateOf(email)));
  if (quote && !whole) warnings.push("The original is not downloaded whole, so only its text is quoted.");
  const draft = own ? withHtml(plain.draft, own, quote) : plain.draft;
  if (!headers && request.replyAll && email.message.listId) {
    warnings.push("The original's Mail-Followup-To could not be read, so check the recipients.");
  }
  const isQuoted = plain.quoted || quote !== undefined;
  return {
    account,
    draft: account.takesMime ? draft : { ...draft, headers: [] },
    warnings: [...(isQuoted ? [] : [NO_QUOTE]), ...warnings, ...(quote?.warnings ?? [])],
    answers: { account: holder, email },
    email,
    quoted: isQuoted,
  };
}

export async function writeForward(
  account: Account,
  { message, raw, email }: Whole,
  request: Request & { includeAttachments: boolean; asAttachment: boolean },
): Promise<Written> {
  const { author, own, text, attachments, warnings } = await begin(account, request);
  const below = own && !request.asAttachment ? await forwarded(message, dateOf({ ...email, message })) : undefined;
  const source = { message: below ? { ...message, attachments: below.files } : message, raw, received: email.received };
  const plain = composeForward(author, source, { ...request, note: text ?? request.body });
  const draft = { ...plain, attachments: [...plain.attachments, ...attachments] };
  if (own) return { account, draft: withHtml(draft, own, below), warnings: [...warnings, ...(below?.warnings ?? [])] };
  const lost = request.asAttachment ? undefined : lostInPlainText(message);
  const remedy = `Pass ${account.takesMime ? "format=rich" : "as_attachment"} to forward it as it looks.`;
  if (lost) warnings.push(`As plain text the original loses ${lost}. ${remedy}`);
  return { account, draft, warnings };
}
