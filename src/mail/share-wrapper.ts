import type { WholeMessage } from "./message.ts";

/**
 * Whether this is text that a script gave to Apple Mail, which wraps all such text as a quotation. It no longer is
 * once someone has written outside the wrapper.
 */
export function hasShareWrapper(message: Pick<WholeMessage, "html" | "text" | "attachments">): boolean {
  if (!message.html?.includes("Apple-Mail-URLShareWrapperClass")) return false;
  const lines = withoutFileMarks(message.text, message.attachments).split("\n");
  return lines.every((line) => line.startsWith(">") || !line.trim());
}

/** The text as the script gave it: without the wrapper's level of quoting, or the `<name>` that stands for each file. */
export function withoutShareWrapper({ text, attachments }: Pick<WholeMessage, "text" | "attachments">): string {
  return withoutFileMarks(text.replace(/^> ?/gm, ""), attachments);
}

export function withoutFileMarks(text: string, attachments: { name: string }[]): string {
  return attachments
    .reduce((rest, { name }) => {
      const mark = `<${name.normalize("NFC")}>`;
      const at = rest.lastIndexOf(mark);
      return at < 0 ? rest : rest.slice(0, at) + rest.slice(at + mark.length);
    }, text.normalize("NFC"))
    .replace(/^\n+/, "")
    .trimEnd();
}
