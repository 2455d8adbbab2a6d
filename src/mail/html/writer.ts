const MAX_QUOTE_DEPTH = 20;

/** Lays out words in lines. Breaks and gaps wait for the next word, so empty markup leaves no trace. */
export class Writer {
  quoteDepth = 0;
  private readonly pieces: string[] = [];
  private breaks = 0;
  private gap = "";
  private marker = "";
  private lineDepth = 0;

  /** Grows with each word written. */
  get position(): number {
    return this.pieces.length;
  }

  /** What was written since a position, if that is little. */
  since(position: number): string {
    return this.pieces.length - position > 40 ? "" : this.pieces.slice(position).join("");
  }

  space(): void {
    this.gap ||= " ";
  }

  cell(): void {
    this.gap = " | ";
  }

  /** Ends the line; 2 also leaves an empty one. */
  block(breaks: 1 | 2): void {
    this.breaks = Math.max(this.breaks, breaks);
  }

  lineBreak(): void {
    this.breaks = Math.min(this.breaks + 1, 2);
  }

  /** What the next line starts with, such as a bullet. */
  mark(marker: string): void {
    this.marker = marker;
  }

  write(text: string): void {
    const first = this.pieces.length === 0;
    if (this.breaks > 0 || first) {
      const depth = Math.min(this.quoteDepth, MAX_QUOTE_DEPTH);
      const blank = this.breaks === 2 ? `${">".repeat(Math.min(depth, this.lineDepth))}\n` : "";
      this.pieces.push(`${first ? "" : `\n${blank}`}${depth > 0 ? `${">".repeat(depth)} ` : ""}${this.marker}${text}`);
      this.lineDepth = depth;
    } else {
      this.pieces.push(this.gap + text);
    }
    this.breaks = 0;
    this.gap = "";
    this.marker = "";
  }

  /** Adds to the last word, ahead of any waiting break. */
  append(text: string): void {
    this.pieces.push(text);
  }

  /** A character that means something only straight after a letter. */
  joiner(character: string): void {
    if (this.pieces.length > 0 && !this.gap && this.breaks === 0) this.append(character);
  }

  toString(): string {
    return this.pieces.join("");
  }
}
