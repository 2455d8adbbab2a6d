const CONTROLS = /[^\t\n -~\xa0-\uffff]+/g;
const SURROGATE = /[\uD800-\uDFFF]/;
const SLICE = 1 << 18;
const LONE_SURROGATES = /\p{Cs}/gu;
/** Unicode's tag characters spell ASCII invisibly. Only the few after a black flag, which make it a region's, show. */
const TAGS = /(\u{1F3F4}[\u{E0061}-\u{E007A}]{3,6}\u{E007F})|[\u{E0000}-\u{E007F}]+/gu;

/** Text fit to store and show: LF line ends, no control characters, no lone surrogates. */
export function cleanText(text: string): string {
  const slices: string[] = [];
  // A replacement holds all its matches at once, which for a huge text would be gigabytes.
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + SLICE;
    if (/^(\r\n|[\uD800-\uDBFF][\uDC00-\uDFFF])/.test(text.slice(end - 1, end + 1))) end++;
    const slice = text.slice(start, end).replace(/\r\n?/g, "\n").replace(CONTROLS, "");
    slices.push(SURROGATE.test(slice) ? slice.replace(LONE_SURROGATES, "\uFFFD") : slice);
  }
  return slices.join("");
}

export function withoutInvisibleText(text: string): string {
  return text.includes("\uDB40") ? text.replace(TAGS, "$1") : text;
}

/** Text fit for a header or a name: it cannot start another line. */
export function oneLine(text: string): string {
  if (!/[^\t -~]/.test(text)) return text.replace(/\t+/g, " ").trim();
  return withoutInvisibleText(cleanText(text.replace(/[\t\n\v\f\r\u0085\u2028\u2029]+/g, " "))).trim();
}

/** The first `length` UTF-16 units, less one where that would split a character. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\uD800-\uDBFF]$/, "");
}
