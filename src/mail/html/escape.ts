/** Plain text as HTML that shows the same. */
export function textToHtml(text: string): string {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return `<div style="white-space:pre-wrap">${escaped.replaceAll("\n", "<br>")}</div>`;
}
