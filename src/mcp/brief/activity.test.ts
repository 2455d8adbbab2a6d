import { expect, test } from "vitest";
import { appFixture } from "../../../test/support/app-fixture.ts";
import { saidOnce } from "./activity.ts";

const NOTE = { recipients: ["a@example.net"], subject: "Note", body: "Text" };

test("brief activity keeps why scheduled mail is held, and not how to approve it", async () => {
  const { call, after } = await appFixture();
  await call("send_email", { ...NOTE, send_at: "in 2 hours" });
  await after(4 * 3_600_000);
  const [{ status, result }] = (await call("get_activity")).activity.map(saidOnce);
  expect([status, result]).toEqual(["held", expect.stringContaining("over an hour late")]);
  expect(result).not.toContain("postwright approve");
});
