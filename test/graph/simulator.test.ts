import { describe, expect, test } from "vitest";
import { bare, open } from "./steps.ts";

// The back end never runs into these rules, which proves something only if the simulator does enforce them.
describe("the simulator, like Graph,", () => {
  const INBOX = "/me/mailFolders/inbox/messages";

  test.each([
    [`${INBOX}?$filter=isRead eq false&$orderby=sentDateTime desc`, undefined, "InefficientFilter"],
    [`${INBOX}?$search="body:a"&$filter=isRead eq false`, undefined, "SearchWithFilter"],
    [`${INBOX}?$search="body:a"&$orderby=sentDateTime`, undefined, "SearchWithOrderBy"],
    [`${INBOX}/delta?$expand=attachments`, undefined, "ErrorInvalidUrlQuery"],
    [`${INBOX}?$top=1001`, undefined, "BadRequest"],
    ["/me/messages", "not base64!", "ErrorMimeContentInvalidBase64String"],
    ["/me/messages", 4 * 2 ** 20 + 4, "RequestEntityTooLarge"],
    ["/users/team@example.org/mailFolders", undefined, "ErrorAccessDenied"],
  ])("refuses %s %s", async (path, body, code) => {
    const { world } = await open();
    expect((await bare(world, path, typeof body === "number" ? "A".repeat(body) : body)).body.error.code).toBe(code);
  });

  test("pages by 10, gives only what is selected, and changes ids on a move unless asked not to", async () => {
    const { world, seedMany } = await open();
    const newest = (await seedMany(11)).at(-1);
    const { body } = await bare(world, `${INBOX}?$select=subject`);
    expect([body.value.length, Object.keys(body.value[0])]).toEqual([10, ["@odata.etag", "id", "subject"]]);
    const status = async (id) => (await bare(world, `/me/messages/${encodeURIComponent(id)}`)).status;
    expect(await status(body.value[0].id)).toBe(200);
    await world.move(newest.id, "INBOX", world.mailboxes.junk);
    expect([await status(body.value[0].id), await status(newest.ref.key)]).toEqual([404, 200]);
  });

  test("throttles a fifth request at once, also inside a batch", async () => {
    const { world, faults, requests } = await open();
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    faults.when(/drafts/, { alter: (reply) => held.then(() => reply) });
    const slow = bare(world, "/me/mailFolders/drafts");
    await expect.poll(() => requests(/drafts/), { timeout: 20_000 }).toHaveLength(1);
    const parts = ["0", "1", "2", "3"].map((id) => ({ id, method: "GET", url: INBOX }));
    const { body } = await bare(world, "/$batch", { requests: parts });
    release();
    expect([(await slow).status, body.responses.map(({ status }) => status).sort()]).toEqual([
      200,
      [200, 200, 200, 429],
    ]);
  });

  test("refuses the token on its upload host", async () => {
    const { world, seed } = await open();
    const { ref } = await seed({}, { box: world.mailboxes.drafts, flags: ["\\Draft"] });
    const AttachmentItem = { attachmentType: "file", name: "a.pdf", size: 4_000_000 };
    const path = `/me/messages/${encodeURIComponent(ref.key)}/attachments/createUploadSession`;
    const { uploadUrl } = (await bare(world, path, { AttachmentItem })).body;
    const response = await fetch(uploadUrl, { method: "PUT", headers: { authorization: "Bearer any" }, body: "a" });
    expect([response.status, uploadUrl.startsWith(new URL(world.simulator.graphUrl).origin)]).toEqual([401, false]);
  });
});
