import { wrapAnsi } from "fast-wrap-ansi";
import { printable } from "../../text/printable.ts";
import { columns } from "./terminal.ts";

/** Printable lines that fit the terminal beside a margin, so that none starts at its left edge. Pipes get them whole. */
export function wrapped(text: string, margin = 0): string[] {
  const lines = printable(text).trimEnd().replaceAll("\t", "    ").split("\n");
  if (!process.stdout.isTTY) return lines;
  const room = Math.max(20, columns() - margin);
  return lines.flatMap((line) => {
    const indent = " ".repeat(Math.min(line.length - line.trimStart().length, room >> 1));
    return wrapAnsi(line, room - indent.length, { hard: true })
      .split("\n")
      .map((part) => indent + part);
  });
}
