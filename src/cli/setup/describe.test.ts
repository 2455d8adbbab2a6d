import { afterEach, expect, test, vi } from "vitest";
import { discover } from "../../accounts/discover.ts";
import { openDialogue } from "../dialogue.ts";
import { describeAccount } from "./describe.ts";

vi.mock("../../accounts/discover.ts", async (original) => ({ ...(await original()), discover: vi.fn() }));
afterEach(() => void vi.restoreAllMocks());

const FLAGS = { address: "me@example.org", smtp: true, discover: true, check: true };
const IMAP = { host: "in.example.net", port: 993, security: "tls" };
const SMTP = { host: "out.example.net", port: 587, security: "starttls" };
const unattended = async () => ({ ...(await openDialogue(false, "")), say() {} });

test("servers that were looked up need a yes where nobody can be asked", async () => {
  discover.mockResolvedValue({ imap: { ...IMAP, user: "me" }, smtp: { ...SMTP, user: "me" }, origin: "a test" });
  await expect(describeAccount(FLAGS, await unattended())).rejects.toThrow(/in.example.net and out.example.net.*--yes/);
  expect(await describeAccount({ ...FLAGS, yes: true }, await unattended())).toEqual({
    type: "imap",
    address: "me@example.org",
    imap: { ...IMAP, user: "me" },
    smtp: SMTP,
  });
});

test.each([
  [{ provider: "fastmail" }, { type: "imap", provider: "fastmail", imap: undefined, smtp: undefined }],
  [{ provider: "fastmail", smtp: false }, { smtp: false }],
  [
    { provider: "exchange-online", clientId: "app" },
    { type: "microsoft365", client_id: "app" },
  ],
  [{ imapHost: "in.example.net" }, { imap: { host: "in.example.net" }, smtp: undefined }],
])("with %o nothing is looked up", async (flags, entry) => {
  discover.mockRejectedValue(new Error("looked up"));
  expect(await describeAccount({ ...FLAGS, ...flags }, await unattended())).toMatchObject(entry);
});

test("on a Mac, the first choice is Apple Mail", async () => {
  vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  const pressingEnter = { ...(await unattended()), interactive: true };
  expect(await describeAccount({ ...FLAGS, address: undefined }, pressingEnter)).toEqual({ type: "apple-mail" });
});
