import fc from "fast-check";
import parser from "imapflow/lib/handler/imap-parser.js";
import { expect, test } from "vitest";
import { quickParse } from "./quick-parse.ts";
import { parseData } from "./response.ts";
import { rowOf, stringsIn } from "./rows.ts";

const essence = (value) =>
  Array.isArray(value)
    ? value.map(essence)
    : value && [`${value.value}`, value.section && (value.section[0]?.value ?? "")];

test("it reads what imapflow's parser reads", async () => {
  const { list } = fc.letrec((tie) => ({
    list: fc.array(tie("value"), { maxLength: 5 }).map((items) => `(${items.join(" ")})`),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("NIL", "12", "\\Seen", "$Label-1", "RFC822.SIZE", "{2}\r\n", "BODY[]", "BODY[1.2]<70>"),
      fc.constant("BODY[HEADER.FIELDS (Date From)]"),
      fc.string({ unit: fc.constantFrom(...'a é"\\(){}[]NIL') }).map((text) => `"${text.replace(/["\\]/g, "\\$&")}"`),
      tie("list"),
    ),
  }));
  await fc.assert(
    fc.asyncProperty(list, async (text) => {
      const literals = (text.match(/\r\n/g) ?? []).map((_, i) => Buffer.from(`${i % 10})`));
      const { attributes } = await parser(Buffer.from(`* 1 FETCH ${text}`), { literals });
      expect(essence(quickParse(text, literals))).toEqual(essence(attributes.slice(1)));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each(["(UID 1", "(UID 1))", '(A "open)', "(FLAGS (größe))", "(A {3}\r\n)"])(
  "it leaves %j to the full parser",
  (text) => expect(quickParse(text, [])).toBeNull(),
);

test("brackets in a label's name are not a section", async () => {
  const { values } = await parseData(Buffer.from("* 1 FETCH (UID 1 X-GM-LABELS (Tax[2024] Tax))"), []);
  expect(stringsIn(rowOf(values), "X-GM-LABELS")).toEqual(["Tax[2024]", "Tax"]);
});
