const TRUNCATED = "...[TRUNCATED]";

function advance(text: string, from: number, codePoints: number, bytes: number) {
  let index = from;
  let taken = 0;
  for (let size = 0; taken < codePoints && index < text.length && size < bytes; taken++) {
    const code = text.codePointAt(index) ?? 0;
    index += code > 0xffff ? 2 : 1;
    // The bytes that it takes in JSON, or a little more.
    size +=
      code < 0x20
        ? code === 10
          ? 2
          : 6
        : code === 34 || code === 92
          ? 2
          : code < 0x80
            ? 1
            : code < 0x800
              ? 2
              : code < 0x10000
                ? 3
                : 4;
  }
  return { index, taken };
}

/** A piece of a text, counted in code points. `next` is the offset of the piece after it, if there is one. */
export function windowOf(text: string, offset: number, length: number, bytes = Number.POSITIVE_INFINITY) {
  const start = advance(text, 0, offset, Number.POSITIVE_INFINITY).index;
  const end = advance(text, start, length, bytes);
  const more = end.index < text.length;
  return { text: text.slice(start, end.index) + (more ? TRUNCATED : ""), next: more ? offset + end.taken : null };
}
