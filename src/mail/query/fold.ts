const NOT_ASCII = /[^\0-\x7f]+/g;

/** Accents, Hebrew and Arabic vowel points, and invisible characters. Marks that make another letter (が, कि) stay. */
const IGNORED =
  /[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u0591-\u05bd\u064b-\u065f]|\p{Default_Ignorable_Code_Point}/gu;

/** Letters that Unicode does not decompose but that people type without their stroke. */
const PLAIN: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ħ: "h", ı: "i", ς: "σ" };
const STROKED = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");

const foldRun = (run: string): string =>
  run
    .replace(/\p{Surrogate}/gu, "\ufffd")
    .normalize("NFKD")
    .toLowerCase()
    .replace(IGNORED, "")
    .replace(STROKED, (letter) => PLAIN[letter] ?? letter)
    .normalize("NFC");

/** The form in which text is compared: without letter case, accents or character width. */
export function fold(text: string): string {
  return text.toLowerCase().replace(NOT_ASCII, foldRun).replaceAll("\0", " ");
}
