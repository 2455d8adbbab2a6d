/** The lines with which mail programs introduce a quote. Known by their shape, since their words vary by language. */
export interface Intro {
  /** How many lines it takes. */
  length: number;
  kind: "attribution" | "headers";
}

const LONGEST = 400;
const WROTE =
  /\b(wrote|writes|said|schrieb|schreibt|schreef|skrev|kirjoitti|scritto|escreveu|escribió|napisał|napsal|írta|yazdı|scris|quoting|zitat von)(?![a-z])|a écrit|писал|пишет|έγραψε|写道|寫道|書きました|작성|đã viết|כתב|كتب/i;
const NAME_WROTE = /^(?!(I|You|He|She|We|They|As)\b)(\p{Lu}[\p{L}.'-]*,? ){1,4}(wrote|writes|schrieb|a écrit) ?:$/u;
const YEAR = /(?<!\d)(19|20)\d\d(?!\d)|\d\d?[/.]\d\d?[/.]\d\d/;
const CLOCK = /\d[:.]\d\d/;
const ADDRESS = /\S@\S/;
const OPENING = /^(-+ ?)?(\d|(On|At|Am|Le|El|Il|Op|Den|Em|W dniu|Dne|In a message|Quoting)\b|在|\p{L}{2,9}\.?,? \d)/u;
const TITLED_RULE =
  /^[-_=]{2,} ?\p{L}[\p{L} ']{2,40}[-_=]{2,}$|^(Begin forwarded message|Anfang der weitergeleiteten Nachricht|Début du message \p{L}+ ?):$/u;
const RULE = /^[-_=]{8,}$/;
const FIELD = /^\*{0,2}\p{L}[\p{L} .-]{0,24}\*{0,2}[:：]/u;
const FROM_FIELD =
  /^\*{0,2}(from|von|de|da|van|fra|från|od|от|від|lähettäjä|feladó|kimden|από|发件人|寄件者|差出人|送信者|보낸 ?사람|מאת|من) ?\*{0,2}[:：]/i;

export const isQuoted = (line: string) => /^ {0,3}>/.test(line);

/** A line without its quote marks; one too long to introduce anything reads as plain text. */
function contentOf(line = ""): string {
  return line.length > LONGEST ? "…" : line.replace(/^[>\s]+/, "").trimEnd();
}

export function introAt(lines: string[], at: number): Intro | null {
  const first = contentOf(lines[at]);
  if (!first) return null;
  const headers = headersAt(lines, at, first);
  if (headers > 0) return { length: headers, kind: "headers" };
  const length = attributionAt(lines, at, first);
  return length > 0 ? { length, kind: "attribution" } : null;
}

/** "On Monday, Ann wrote:", which may be wrapped over three lines. */
function attributionAt(lines: string[], at: number, first: string): number {
  if (isAttribution(first)) return 1;
  if (!OPENING.test(first) || !YEAR.test(first) || /[.!?]$/.test(first)) return 0;
  let text = first;
  for (let length = 2; length <= 3; length++) {
    const line = lines[at + length - 1] ?? "";
    const next = contentOf(line);
    const startsItsOwn = YEAR.test(next) && OPENING.test(next);
    if (!next || startsItsOwn || isQuoted(line) !== isQuoted(lines[at] ?? "")) return 0;
    text += ` ${next}`;
    if (isAttribution(text)) return length;
  }
  return 0;
}

function isAttribution(text: string): boolean {
  const colon = text.endsWith(":") || text.endsWith("：");
  if (!colon && !/wrote[ -]*$/.test(text)) return false;
  const [year, address] = [YEAR.test(text), ADDRESS.test(text)];
  if (!WROTE.test(text)) return year && CLOCK.test(text) && (address || /^\d/.test(text));
  if (NAME_WROTE.test(text)) return true;
  return (year || CLOCK.test(text)) && (address || OPENING.test(text)) ? true : colon && /\S@\S+[>)\]]/.test(text);
}

/** Outlook's and a forward's block of From, Date, To and Subject, with the rule above it. */
function headersAt(lines: string[], start: number, first: string): number {
  const titled = TITLED_RULE.test(first);
  let at = start;
  if (titled || RULE.test(first)) {
    at++;
    while (at < start + 3 && !contentOf(lines[at])) at++;
  } else if (!FROM_FIELD.test(first) && !/^(Date|Subject|To): /.test(first)) {
    return 0;
  }
  let fields = 0;
  let from = false;
  let end = at;
  for (let line = contentOf(lines[at]); line && at < start + 30; line = contentOf(lines[++at])) {
    if (FIELD.test(line) || /^(To|Cc): /.test(lines[at] ?? "")) {
      from ||= FROM_FIELD.test(line);
      fields++;
      end = at + 1;
    } else if (fields === 0 || !(ADDRESS.test(line) || line === "…" || FIELD.test(contentOf(lines[at + 1])))) {
      break;
    }
    // The subject is the last field, or the last but the date.
    if (from && fields >= 4 && /^\W*(subject|betreff|objet|asunto|oggetto)/i.test(line)) break;
  }
  if (from && fields >= (titled ? 2 : 3)) return end - start;
  return titled && /original|forward|ursprüng|weitergeleitet|origine/i.test(first) ? 1 : 0;
}

/** The first line from `at` on that is not empty, or the number of lines. */
export function nextWritten(lines: string[], at: number): number {
  let next = at;
  while (next < lines.length && !lines[next]?.trim()) next++;
  return next;
}
