import { type Intro, introAt, isQuoted, nextWritten } from "./intro.ts";

/** A stretch of lines that may be a quote: its introduction from `start`, its text from `body` up to `end`. */
export interface Quote {
  start: number;
  body: number;
  end: number;
  /** Its lines stand behind `>`. An unmarked quote runs to the next introduction, and may hold anything. */
  marked: boolean;
  intro: Intro | null;
}

export function findQuotes(lines: string[]): Quote[] {
  const quotes: Quote[] = [];
  let open: Quote | null = null;
  for (let at = 0; at < lines.length; ) {
    const quoted = isQuoted(lines[at] as string);
    const intro = quoted ? null : introAt(lines, at);
    if (!quoted && !intro) {
      at++;
      continue;
    }
    const body = nextWritten(lines, at + (intro?.length ?? 0));
    const marked = isQuoted(lines[body] ?? "");
    // Inside an unmarked quote, bare `>` lines are part of the message quoted.
    if (open && !intro) {
      at++;
      continue;
    }
    if (open) open.end = at;
    const quote = { start: at, body, end: marked ? endOfMarks(lines, body) : lines.length, marked, intro };
    quotes.push(quote);
    open = marked ? null : quote;
    at = marked ? quote.end : body;
  }
  return quotes;
}

function endOfMarks(lines: string[], start: number): number {
  let end = start;
  for (let at = start; isQuoted(lines[at] ?? ""); at = nextWritten(lines, end)) end = at + 1;
  return end;
}
