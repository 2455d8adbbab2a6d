import { readFileSync, writeFileSync } from "node:fs";
import { cpus, loadavg, totalmem, type } from "node:os";
import { packageFile } from "../src/package.ts";
import { chart } from "./chart.ts";
import { amount, type Figure } from "./measure.ts";

function verdict({ value, target, unit }: Figure): string {
  if (target === undefined) return "";
  return `${amount(target, unit)}${value <= target ? "" : `, **missed by ${Math.ceil((value / target - 1) * 100)}%**`}`;
}

const COLUMNS: Record<string, (figure: Figure) => string> = {
  Postwright: ({ value, unit }) => `**${amount(value, unit)}**`,
  Target: verdict,
  '`index = "off"`': ({ off, unit }) => (off === undefined ? "" : amount(off, unit)),
  notmuch: ({ notmuch, unit }) => (notmuch === undefined ? "" : amount(notmuch, unit)),
  Note: ({ note }) => note ?? "",
};

export function table(figures: Figure[]): string {
  const columns = Object.entries(COLUMNS).filter(([, cell]) => figures.some(cell));
  return markdown([
    ["", ...columns.map(([title]) => title)],
    ...figures.map((figure) => [figure.name, ...columns.map(([, cell]) => cell(figure))]),
  ]);
}

export function markdown([head, ...rows]: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function conditions(size?: number): string {
  const machine = `${cpus().length} cores (${cpus()[0]?.model.trim()}), ${Math.round(totalmem() / 2 ** 30)} GiB, ${type()}`;
  return `<sub>${size ? `${size.toLocaleString("en")} messages; ` : ""}${machine}, Node ${process.versions.node}; load average ${loadavg()[0].toFixed(1)}; ${new Date().toISOString().slice(0, 10)}.</sub>`;
}

/** Replaces the section's table in a page of the docs. */
export function replaceTable(name: string, section: string, text: string, size?: number): void {
  const path = packageFile(name);
  const block = new RegExp(`(<!-- ${section} -->)[^]*?(<!-- end -->)`);
  const page = readFileSync(path, "utf8");
  if (!block.test(page)) throw new Error(`${name} has no place for ${section}`);
  writeFileSync(
    path,
    page.replace(block, (_, start, end) => `${start}\n${text}\n\n${conditions(size)}\n${end}`),
  );
}

export function publish(section: string, figures: Figure[], size: number): void {
  replaceTable("docs/performance.md", section, table(figures), size);
  if (section === "calls") writeFileSync(packageFile("docs/performance.svg"), chart(figures, size));
}
