import { expect, test } from "vitest";
import { started } from "../index/index-fixture.ts";
import { message } from "../support/messages.ts";
import { dovecotWorld } from "../worlds/dovecot.ts";
import { appFor } from "./laptop-fixture.ts";

test.each([
  ["[SERVERBUG] Internal error", "provider_error"],
  ["[NOPERM] Permission denied", "not_found"],
])("a message that may be in a mailbox which answers %s is not called gone", async (refusal, code) => {
  const world = await started(dovecotWorld());
  const { call } = appFor({ work: { ...world.account, index: "off" } });
  for (const name of ["a", "b", "c"]) await world.deliver("INBOX", message({ id: `<${name}@x.test>` }));
  const read = (email_ids) => call("get_emails_content", { email_ids });
  const [a, b, c] = (await read(["<a@x.test>", "<b@x.test>", "<c@x.test>"])).emails.map(({ email_id }) => email_id);
  for (const name of ["a", "b"]) await world.move(`<${name}@x.test>`, "INBOX", "Archive");
  await world.move("<c@x.test>", "INBOX", "Junk");

  const end = world.relay.intercept(({ text }) =>
    /^EXAMINE "?Archive/.test(text) ? { refuse: `NO ${refusal}` } : undefined,
  );
  const unsure = new RegExp(`${code}: .*Archive .*was not searched`);
  expect(await read([a, b, c])).toMatchObject({ failed_ids: [a, b], warnings: [expect.stringMatching(unsure)] });
  await expect(call("get_attachment_content", { email_id: a, attachment_name: "x" })).rejects.toThrow(unsure);
  expect((await read(["<a@x.test>"])).warnings.join()).toMatch(/Archive .*was not searched/);
  end();
  expect((await read([a, b])).retrieved_count).toBe(2);
});
