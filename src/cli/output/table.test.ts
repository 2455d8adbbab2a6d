import widthOf from "fast-string-width";
import { expect, test } from "vitest";
import { progressLine } from "./progress.ts";
import { table } from "./table.ts";

test("a table fits its room with wide letters, never cuts an id, and keeps each row on one line", () => {
  const rows = [
    { id: "e1234567890", subject: "来週の予定について".repeat(5), n: "1" },
    { id: "e2", subject: "two\r\nlines 👩‍👩‍👧", n: "22" },
  ];
  const columns = [
    { title: "ID", cell: (row) => row.id },
    { title: "EMPTY", cell: () => "" },
    { title: "SUBJECT", cell: (row) => row.subject, elastic: true },
    { title: "N", cell: (row) => row.n, right: true },
  ];
  const lines = table(rows, columns, 40);
  expect(lines.map((line) => widthOf(line))).toEqual([40, 40, 40]);
  expect(lines).toEqual([
    expect.not.stringContaining("EMPTY"),
    expect.stringMatching(/^e1234567890 {2}来週.*… +1$/),
    expect.stringContaining("two lines"),
  ]);
});

test("a note below a row is painted by its column", () => {
  const columns = [
    { title: "ID", cell: () => "m1" },
    { title: "CAUTION", cell: () => "Forged", below: true, paint: (text) => `<${text}>` },
  ];
  expect(table([{}], columns).at(-1)).toBe("    <Forged>");
});

test("progress shows the share, the rate and the time left", () => {
  expect(progressLine({ account: "work", done: 25_000, total: 100_000 }, 1000)).toBe(
    "work  █████░░░░░░░░░░░░░░░  25,000/100,000  1,000/s  1 min 15 s left",
  );
});
