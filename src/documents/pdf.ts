import { Failure } from "../failure.ts";
import { type Document, OPEN_IT_ELSEWHERE, type Reading } from "./reading.ts";

export async function readPdf({ name, content }: Document): Promise<Reading> {
  const { getDocumentProxy } = await import("unpdf");
  const pdf = await getDocumentProxy(new Uint8Array(content), { verbosity: 0 }).catch((error: Error) => {
    if (error.name !== "PasswordException") throw error;
    throw new Failure("unreadable", `${JSON.stringify(name)} is protected by a password`, OPEN_IT_ELSEWHERE);
  });
  const pages: string[] = [];
  // One page at a time keeps a long document within the memory cap.
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    const pieces = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : ""));
    pages.push(pieces.join("").trim());
    page.cleanup();
  }
  const empty = pages.filter((text) => !text).length;
  const which = empty === pages.length ? "The PDF has" : `${empty} of the PDF's ${pages.length} pages have`;
  const numbered = pages.flatMap((text, index) => (text ? `--- Page ${index + 1} ---\n${text}` : []));
  return {
    text: pages.length === 1 ? pages.join("") : numbered.join("\n\n"),
    warnings: empty > 0 ? [`${which} no text, as with a scan; text in pictures is not read.`] : [],
  };
}
