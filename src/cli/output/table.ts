import widthOf from "fast-string-width";
import { printableLine } from "../../text/printable.ts";
import { columns, dim } from "./terminal.ts";
import { wrapped } from "./wrap.ts";

interface Column<Row> {
  title: string;
  cell(row: Row): string;
  /** May be cut to fit. Ids and numbers never are. */
  elastic?: boolean;
  /** How much sooner than the other columns it shrinks. */
  weight?: number;
  /** Too long for a column: it stands whole below its row. */
  below?: boolean;
  right?: boolean;
  paint?(text: string, row: Row): string;
}

const GAP = "  ";
const NARROWEST = 8;

function cut(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let kept = "";
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if (widthOf(kept + segment) >= width) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** A table that fits the terminal: empty columns are left out, and the widest elastic one shrinks first. */
export function table<Row>(rows: Row[], all: Column<Row>[], room = columns()): string[] {
  const shown = all
    .filter(({ below }) => !below)
    .map((column) => ({ ...column, cells: rows.map((row) => printableLine(column.cell(row))) }))
    .filter(({ cells }) => cells.some(Boolean))
    .map((column) => ({
      ...column,
      width: column.cells.reduce((most, cell) => Math.max(most, Math.min(widthOf(cell), room)), column.title.length),
    }));
  let excess = shown.reduce((sum, { width }) => sum + width + GAP.length, -GAP.length) - room;
  for (; excess > 0; excess--) {
    const [widest] = shown
      .filter(({ elastic, width }) => elastic && width > NARROWEST)
      .sort((a, b) => b.width * (b.weight ?? 1) - a.width * (a.weight ?? 1));
    if (!widest) break;
    widest.width--;
  }
  const line = (text: (column: (typeof shown)[number]) => string, row?: Row) =>
    shown
      .map((column) => {
        const fitted = column.elastic ? cut(text(column), column.width) : text(column);
        const padding = " ".repeat(Math.max(0, column.width - widthOf(fitted)));
        const painted = row === undefined ? dim(fitted) : (column.paint?.(fitted, row) ?? fitted);
        return column.right ? padding + painted : painted + padding;
      })
      .join(GAP)
      .trimEnd();
  const notes = (row: Row) =>
    all.flatMap(({ below, cell, paint }) => {
      const note = below && printableLine(cell(row));
      return note ? wrapped(note, 4).map((part) => `    ${paint?.(part, row) ?? dim(part)}`) : [];
    });
  return [
    line(({ title }) => title),
    ...rows.flatMap((row, index) => [line(({ cells }) => cells[index] ?? "", row), ...notes(row)]),
  ];
}

/** `Label  value` lines, without the empty ones. Values are never cut. */
export function fields(pairs: [label: string, value: string][]): string[] {
  const filled = pairs.filter(([, value]) => value !== "");
  const width = Math.max(...filled.map(([label]) => label.length));
  return filled.flatMap(([label, value]) =>
    wrapped(printableLine(value), width + GAP.length).map(
      (line, index) => dim((index === 0 ? printableLine(label) : "").padEnd(width)) + GAP + line,
    ),
  );
}
