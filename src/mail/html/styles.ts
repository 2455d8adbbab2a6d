import type { Attributes } from "./walk.ts";

export type Style = Map<string, string>;

/** A document's rules with simple selectors (`p`, `.a`, `p.a`, `#a`), which are all that mail programs agree on. */
export interface Sheet {
  rules: Map<string, Style>;
  /** Some rule that was not understood paints a background. */
  paints: boolean;
  /** Some rule that was not understood sets a font size. */
  sizes: boolean;
}

const RELEVANT =
  /^(display|visibility|opacity|color|background(-color|-image)?|font(-size)?|(max-)?(height|width)|overflow(-[xy])?|position|left|top|margin-(left|top)|text-indent|clip(-path)?|transform|white-space)$/;
const SIMPLE_SELECTOR = /^([a-z][a-z\d]*)?([.#][\w-]+)?$/;
const IMPORTANT = "!important";

function withoutComments(css: string): string {
  return css.includes("/*") ? css.replace(/\/\*[\s\S]*?(\*\/|$)/g, "") : css;
}

function assign(style: Style, property: string, value: string): void {
  if (value.endsWith(IMPORTANT) || !style.get(property)?.endsWith(IMPORTANT)) style.set(property, value);
}

function declare(style: Style, declarations: string): Style {
  for (const declaration of declarations.split(";")) {
    const colon = declaration.indexOf(":");
    const property = declaration.slice(0, colon).trim();
    if (colon > 0 && RELEVANT.test(property)) assign(style, property, declaration.slice(colon + 1, colon + 300).trim());
  }
  return style;
}

export function readSheet(html: string): Sheet {
  const sheet: Sheet = { rules: new Map(), paints: false, sizes: false };
  // A style inside a comment is for Outlook alone.
  for (const [, css] of html.matchAll(/<!--[\s\S]*?(?:-->|$)|<style\b[^<>]*>([\s\S]*?)(?:<\/style|$)/gi)) {
    if (css) readRules(sheet, withoutComments(css.toLowerCase()).replace(/<!--|-->/g, ""));
  }
  return sheet;
}

/** Rules inside `@media` and its kin hold for some screens only, and are passed over. */
function readRules(sheet: Sheet, css: string): void {
  let depth = 0;
  let start = 0;
  let selectors = "";
  for (const { 0: brace, index } of css.matchAll(/[{}]/g)) {
    const text = css.slice(start, index);
    start = index + 1;
    if (brace === "{") {
      if (depth++ === 0) selectors = text.slice(text.lastIndexOf(";") + 1).trim();
    } else if (depth > 0 && --depth === 0 && !selectors.startsWith("@")) {
      addRule(sheet, selectors, declare(new Map(), text));
    }
  }
}

function addRule(sheet: Sheet, selectors: string, style: Style): void {
  for (const selector of selectors.split(",").map((each) => each.trim())) {
    if (!SIMPLE_SELECTOR.test(selector)) {
      sheet.sizes ||= style.has("font-size") || style.has("font");
      sheet.paints ||= style.has("background") || style.has("background-color") || style.has("background-image");
      continue;
    }
    const rule = sheet.rules.get(selector) ?? new Map();
    for (const [property, value] of style) assign(rule, property, value);
    sheet.rules.set(selector, rule);
  }
}

/** The properties that decide whether an element shows, or null where it sets none. */
export function styleOf(name: string, attributes: Attributes, { rules }: Sheet): Style | null {
  if (attributes.size === 0 && !rules.has(name)) return null;
  const style: Style = new Map();
  const present = (attribute: string, property: string) => {
    const value = attributes.get(attribute)?.trim().toLowerCase();
    if (value) style.set(property, value.slice(0, 100));
  };
  if (attributes.has("hidden")) style.set("display", "none");
  if (attributes.get("background")) style.set("background-image", "url()");
  if (name === "font" || name === "body") present(name === "font" ? "color" : "text", "color");
  present("bgcolor", "background-color");
  if (rules.size > 0) {
    const classes = attributes.get("class")?.toLowerCase().split(/\s+/, 50) ?? [];
    const marks = [...classes.map((each) => `.${each}`), `#${attributes.get("id")?.toLowerCase() ?? ""}`];
    for (const selector of [name, ...marks.flatMap((mark) => [mark, name + mark])]) {
      for (const [property, value] of rules.get(selector) ?? []) assign(style, property, value);
    }
  }
  declare(style, withoutComments(attributes.get("style")?.toLowerCase() ?? ""));
  for (const [property, value] of style) if (value.includes("!")) style.set(property, value.replace(/!.*/s, "").trim());
  return style.size > 0 ? style : null;
}
