import { describe, expect, it } from "vitest";
import { stored } from "../../../test/index/made-up.ts";
import { matches } from "./matches.ts";
import { parseQuery } from "./parse.ts";

const mail = stored("1", {
  subject: "Grüße vom Straßenfest",
  from: { name: "Zoë Løkke", address: "zoe@example.org" },
  bcc: [{ name: "", address: "hidden@example.net" }],
  text: "The boiler-warranty ends.\n明日は東京で会議があります。회의는 내일. ＡＢＣ Cafe\u0301 Ёлка ΟΔΟΣ co\u00adoperate :-)",
  attachments: [{ name: "Plan 2025.pdf", mimeType: "application/pdf", size: 1, inline: false }],
  flags: ["\\Seen", "Work"],
});

describe("a message", () => {
  it.each([
    "warranty boiler",
    '"boiler warranty"',
    "GRUSSE",
    "subject:strassen",
    "from:lokke",
    "zoe@example.org",
    "hidden@example.net",
    "東京",
    "会",
    "会議があり",
    "회의",
    "abc café елка οδος cooperate",
    "filename:2025.PDF plan",
    "tag:work is:read",
    ":-)",
  ])("is found by %s", (text) => {
    expect(matches(parseQuery(text), mail)).toBe(true);
  });

  it.each([
    "boil",
    '"warranty boiler"',
    "京東",
    "会議かあり",
    "body:grüße",
    '"strassenfest zoe"',
    "to:hidden",
    "is:unread",
    "???",
  ])("is not found by %s", (text) => {
    expect(matches(parseQuery(text), mail)).toBe(false);
  });
});
