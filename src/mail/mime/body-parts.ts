import { Failure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";

/** A node of a message's MIME tree, from its bytes or from an IMAP BODYSTRUCTURE. */
export interface Part {
  /** The IMAP part number: "1" for a message of one part, empty for a multipart at the root. */
  path: string;
  /** In lower case. */
  type: string;
  parameters: Record<string, string>;
  disposition: string | null;
  filename: string | null;
  contentId: string | null;
  encoding: string;
  /** Decoded bytes. */
  size: number;
  /** None for message/rfc822. */
  children: Part[];
}

/** A stretch of the body: the parts to read, and the same content as HTML where the sender gave both. */
export interface Passage {
  parts: Part[];
  html: Part[];
}

export interface BodyParts {
  passages: Passage[];
  files: Part[];
  /** Those of `files` that a mail program does not show: signatures, and a Mac file's resource fork. */
  packaging: Part[];
  /** The one of `files` that is the message in its first language (RFC 8255). */
  translation?: Part;
  /** Why the text cannot be read from the parts, if so. */
  protection: "encrypted" | "signed" | null;
}

const BODY_TYPE =
  /^(text\/(plain|html|enriched|richtext)|message\/((global-)?delivery-status|disposition-notification))$/;
/** Further renderings of the body, for other kinds of screen. */
const RENDERING = /^text\/(x-amp-html|(x-)?watch-html)$/;

/** A parent's type and its child's. */
const PACKAGING =
  /^multipart\/signed application\/((x-)?pkcs7|pgp)-signature$|^multipart\/appledouble application\/applefile$/;

export const isHtml = (part: Part) => part.type === "text/html";

export const leavesOf = <P extends { children: P[] }>(part: P): P[] =>
  part.children.length ? part.children.flatMap(leavesOf) : [part];

export function assertDepth(depth: number): void {
  if (depth <= LIMITS.mimeDepth) return;
  const cause = `The message nests its parts deeper than the limit of ${LIMITS.mimeDepth} levels`;
  throw new Failure("limit_exceeded", cause, "Open it in a mail program");
}

/** Sorts a message's parts into body and files by structure alone, so that it needs none of their bytes. */
export function bodyPartsOf(root: Part): BodyParts {
  const bodyParts: BodyParts = { passages: [], files: [], packaging: [], protection: null };

  function visit(part: Part, depth: number, mayBeBody: boolean): Passage[] {
    assertDepth(depth);
    bodyParts.protection ??= protectionOf(part);
    if (!part.type.startsWith("multipart/")) {
      const unnamed = mayBeBody && !part.filename && part.disposition?.toLowerCase() !== "attachment";
      if (unnamed && BODY_TYPE.test(part.type)) return [{ parts: [part], html: [] }];
      if (!(unnamed && RENDERING.test(part.type))) bodyParts.files.push(part);
      return [];
    }
    // A list server that rewraps signed mail leaves the signature in any multipart.
    const isPackaging = ({ type, filename }: Part) =>
      PACKAGING.test(`${part.type} ${type}`) || filename === "smime.p7s";
    bodyParts.packaging.push(...part.children.filter(isPackaging));
    if (part.type === "multipart/multilingual") {
      bodyParts.translation ??= part.children.find(({ type }) => /^message\/(rfc822|global)$/.test(type));
    }
    const main = part.type === "multipart/related" ? startOf(part) : null;
    const readable = mayBeBody && part.type !== "multipart/encrypted";
    const branches = part.children.map((child) =>
      // Beside a related document, only what it can refer to is a resource.
      visit(child, depth + 1, readable && (!main || child === main || (!child.contentId && !isHtml(child)))),
    );
    return part.type === "multipart/alternative" ? choose(branches) : branches.flat();
  }

  bodyParts.passages = visit(root, 0, true);
  const [first] = bodyParts.files;
  // Some programs give the body a file name, or another type of text.
  if (
    bodyParts.passages.length === 0 &&
    !bodyParts.protection &&
    first &&
    /^text\/(plain|html|(x-)?markdown)$/.test(first.type)
  ) {
    if (first.disposition?.toLowerCase() !== "attachment") bodyParts.passages.push({ parts: [first], html: [] });
  }
  return bodyParts;
}

function startOf({ parameters, children }: Part): Part | undefined {
  const bare = (id: string | null | undefined) => id?.replace(/[<>]/g, "");
  const named = parameters.start && children.find((child) => bare(child.contentId) === bare(parameters.start));
  return named || (children.find((child) => /^(multipart\/|text\/(html|plain))/.test(child.type)) ?? children[0]);
}

function choose(branches: Passage[][]): Passage[] {
  const versions = branches.map((branch) => branch.flatMap(({ parts }) => parts)).filter((parts) => parts.length > 0);
  const html = branches.map(htmlOf).findLast((parts) => parts.length > 0) ?? [];
  const plain = versions.filter((parts) => parts.every(({ type }) => type === "text/plain"));
  // A list server may add its footer as one more alternative.
  if (plain.length > 0) return plain.map((parts, index) => ({ parts, html: index === 0 ? html : [] }));
  const parts = versions.findLast((each) => each.some(isHtml)) ?? versions[0];
  return parts ? [{ parts, html: [] }] : [];
}

/** The parts that a mail program would show for these passages, if any of them is HTML. */
export function htmlOf(passages: Passage[]): Part[] {
  const shown = passages.flatMap(({ parts, html }) => (html.length > 0 ? html : parts));
  return shown.some(isHtml) ? shown : [];
}

function protectionOf({ type, parameters }: Part): BodyParts["protection"] {
  if (/^(multipart\/encrypted|application\/(pgp-encrypted|x-microsoft-rpmsg-message))$/.test(type)) return "encrypted";
  if (!/^application\/(x-)?pkcs7-mime$/.test(type)) return null;
  const kind = parameters["smime-type"]?.toLowerCase() ?? "enveloped-data";
  return kind.includes("enveloped") ? "encrypted" : kind === "signed-data" ? "signed" : null;
}
