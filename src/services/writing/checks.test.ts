import { expect, test } from "vitest";
import { appFixture } from "../../../test/support/app-fixture.ts";

test("checks that could look through only part of the mail say so, once", async () => {
  const { call, receive, breakSearchOf } = await appFixture();
  const message_id = await receive({ from: "marta@harbour.example" });
  const reply = async () => (await call("reply_email", { message_id, body: "Yes" })).warnings;
  const write = async (...recipients) =>
    (await call("send_email", { recipients, subject: "Tides", body: "Text", preview: true })).warnings;
  expect([await reply(), await write("bo@example.net")]).toEqual([[], []]);
  await breakSearchOf("Trash");
  const partial = expect.stringMatching(/checked against only part of your other mail. Trash/);
  expect([await reply(), await write("bo@example.net")]).toEqual([[partial], [partial]]);
  expect(await write("marta@harbuor.example", "bo@example.net")).toEqual([
    expect.stringMatching(/seems new, and is one typo away/),
    partial,
  ]);
});
