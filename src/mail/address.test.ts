import { describe, expect, it } from "vitest";
import { formatAddress, matchesAny, parseAddresses, sameAddress } from "./address.ts";

describe("addresses as people write them", () => {
  it.each([
    ["A <a@x>, b@y", ["A <a@x>", "b@y"]],
    ["a@x; b@y;", ["a@x", "b@y"]],
    ["a@x b@y", ["a@x", "b@y"]],
    [
      ["mailto:a@x", " <b@y>\n"],
      ["a@x", "b@y"],
    ],
    ["Doe, Jane <j@x>, o'neil+1@y", ['"Doe, Jane" <j@x>', "o'neil+1@y"]],
    ['"e@evil, \\"E\\" <e@evil>" <a@x>', ['"e@evil, \\"E\\" <e@evil>" <a@x>']],
    ["a@x (Ann)", ["Ann <a@x>"]],
    ["Jörg <jörg@bücher.example>", ["Jörg <jörg@xn--bcher-kva.example>"]],
    ["", []],
  ])("reads %j, and its own spelling of it", (input, expected) => {
    expect(parseAddresses(input).map(formatAddress)).toEqual(expected);
    expect(parseAddresses(expected.join(", "))).toEqual(parseAddresses(input));
  });

  it.each([
    "Ann",
    "a@",
    "@x",
    "a@x, Bo",
    "Bo, a@x",
    "a@@x",
    "a@x..y",
    "A <a@x",
    "<>",
    "a@x B <b@y>",
    "<a@x> <b@y>",
    "a@x\r\nBcc: e@y",
    "a\u200b@x",
  ])("refuses %j", (input) => {
    expect(() => parseAddresses(input)).toThrow(/^invalid_argument/);
  });

  it("compares them in any letter case and either form of a domain", () => {
    expect([sameAddress("A@Bücher.example", "a@xn--bcher-kva.example"), sameAddress("a@x", "b@x")]).toEqual([
      true,
      false,
    ]);
  });

  it.each([
    ["A@Example.org", "*@example.org", true],
    ["a@example.org", "@example.org", true],
    ["a@mail.example.org", "a*@*.example.org", true],
    ["a@example.org.evil.test", "*@example.org", false],
    ["a@notexample.org", "*@example.org", false],
    ["a@exampleXorg", "a@example.org", false],
  ])("matches %s against %s: %s", (address, pattern, expected) => {
    expect(matchesAny(address, [pattern])).toBe(expected);
  });
});
