import { expect, test } from "vitest";
import { message } from "../../../test/support/messages.ts";
import { parseMessage } from "../mime/parse.ts";
import { historyFrom, kindOf } from "../triage/history.ts";
import { authenticityOf } from "./cautions.ts";

const HELEN = "Helen Brandt <helen@northgate.example>";
const sent = [{ messageId: "<s@x>", to: [{ name: "Helen Brandt", address: "helen@northgate.example" }], cc: [] }];
const results = (...values) => ({ "Authentication-Results": values.join("\r\nAuthentication-Results: ") });
const FAIL = "other.example; dmarc=fail header.from=northgate.example";
const PASS = "mx.google.com; dmarc=pass header.from=northgate.example";

async function cautions(fields, verifier = undefined) {
  const history = historyFrom({ addresses: ["me@oakworks.example"], name: "Maya Chen", verifier }, sent);
  const parsed = await parseMessage(message({ to: "me@oakworks.example", ...fields }));
  return authenticityOf(parsed, kindOf(parsed, history), history, () => ["helen@northgate.example"]).cautions.join(" ");
}

test.each([
  [{ from: HELEN, headers: results(FAIL) }, /Failed authentication \(DMARC\)/],
  [{ from: "helen@northqate.example" }, /northqate.example looks like northgate.example/],
  [{ from: "pay@n0rth-gate.example" }, /looks like northgate.example/],
  [{ from: "pay@xn--northgte-66g.example" }, /looks like northgate.example/],
  [{ from: "helen@northgate.example.pay.test" }, /looks like northgate.example/],
  [{ from: "it@oakvvorks.example" }, /your own domain/],
  [{ from: '"Brandt, Helen" <hb@gmail.com>' }, /name of your contact helen@northgate.example/],
  [{ from: '"helen@northgate.example" <x@else.example>' }, /name of your contact/],
  [{ from: HELEN, headers: { "Reply-To": "helen@else.example" } }, /Replies go to helen@else.example/],
  [{ from: "new@else.example", parents: ["<s@x>"] }, /new@else.example is new to you/],
])("a caution for %j", async (fields, expected) => expect(await cautions(fields)).toMatch(expected));

test.each([
  { from: HELEN },
  { from: "Helen Brandt <h.brandt@mail.northgate.example>" },
  { from: "raj@northgate.example", parents: ["<s@x>"] },
  { from: "noreply@oakworks.example", headers: { "Reply-To": "visitor@else.example" } },
  { from: "Helen Brandt <notifications@forge.example>", headers: { "Reply-To": "r1@reply.forge.example" } },
  { from: "news@shop.example", headers: { "Reply-To": "care@desk.example", "List-Unsubscribe": "<https://x.test>" } },
  { from: HELEN, headers: { ...results(FAIL), "List-Post": "<mailto:l@x.test>", "Reply-To": "l@x.test" } },
  { from: HELEN, headers: results("mx.example; spf=fail; dkim=pass header.d=northgate.example") },
])("none for ordinary mail: %j", async (fields) => expect(await cautions(fields)).toBe(""));

test("only the provider's own pass outweighs a failure", async () => {
  expect(await cautions({ from: HELEN, headers: results(PASS, FAIL) }, "gmail")).toBe("");
  expect(await cautions({ from: HELEN, headers: results(FAIL, PASS) }, "gmail")).toMatch(/Failed/);
  expect(await cautions({ from: HELEN, headers: results(PASS, FAIL) })).toMatch(/Failed/);
});
