import { expect, onTestFinished, test } from "vitest";
import { dovecotWorld } from "../../worlds/dovecot.ts";
import { gmailWorld } from "../../worlds/gmail.ts";

const mail = (id, subject = "Boiler invoice", more = "") =>
  `Message-ID: <${id}@x.test>\r\nFrom: Ann <ann@x.test>\r\nSubject: ${subject}\r\n${more}\r\nText of ${id}\r\n`;

const NESTED = [
  ...["From: Ann <ann@x.test>", "Subject: Parts", 'Content-Type: multipart/mixed; boundary="a"', "", "--a"],
  ...["Content-Type: multipart/alternative; boundary=b", "", "--b", "Content-Type: text/plain; charset=utf-8", ""],
  ...["Plain", "--b", "Content-Type: text/html; charset=utf-8", "", "<p>Rich</p>", "--b--", "--a"],
  ...["Content-Type: application/pdf", 'Content-Disposition: attachment; filename="a b.pdf"'],
  ...["Content-Transfer-Encoding: base64", "", "JVBERg==", "--a", "Content-Type: message/rfc822", ""],
  ...["From: b@x.test", "Subject: Inner", "Content-Type: text/plain; charset=utf-8", "", "Inside", "--a--", ""],
].join("\r\n");

async function open(make = gmailWorld) {
  const world = await make();
  onTestFinished(() => world.stop());
  return world;
}

const everything = (world, mailbox) =>
  world.asOtherClient(mailbox, (client) => client.fetchAll("1:*", { labels: true, threadId: true, flags: true }));

test("structure and sections are the same as Dovecot's", async () => {
  const answers = [gmailWorld, dovecotWorld].map(async (make) => {
    const world = await open(make);
    await world.deliver("INBOX", NESTED);
    const bodyParts = ["1.1", "1.2.mime", "3", "3.1", "3.header", "text", { key: "2", start: 2, maxLength: 3 }];
    const query = { bodyStructure: true, envelope: true, size: true, headers: ["subject"], bodyParts };
    const message = await world.asOtherClient("INBOX", (client) => client.fetchOne("1", query));
    const { bodyStructure, envelope, size, headers } = message;
    return { bodyStructure, envelope, size, headers, parts: message.bodyParts };
  });
  const [simulated, real] = await Promise.all(answers);
  expect(simulated).toEqual(real);
});

test("one message shows under each label, with ids too large for a double", async () => {
  const world = await open();
  await world.deliver("INBOX", mail("a"), { flags: ["Büro", "\\Flagged"] });
  await world.deliver("INBOX", mail("b", "Re: Boiler", "In-Reply-To: <a@x.test>\r\n"));
  const [a, b] = await everything(world, world.mailboxes.archive);
  expect([...a.labels].sort()).toEqual(["Büro", "\\Inbox", "\\Starred"]);
  expect([a.emailId === b.emailId, Number(a.emailId) === Number(b.emailId), b.threadId]).toEqual([
    false,
    true,
    a.emailId,
  ]);
  const [labelled] = await everything(world, "Büro");
  expect([labelled.emailId, labelled.labels.has("Büro"), labelled.uid === a.uid]).toEqual([a.emailId, false, false]);
});

test("expunging only drops a label, and Trash takes a message from everywhere", async () => {
  const world = await open();
  const { archive, trash } = world.mailboxes;
  const counts = () =>
    Promise.all(["INBOX", "Work", archive, trash].map(async (name) => (await world.contents(name)).length));
  await world.deliver("INBOX", mail("a"), { flags: ["Work"] });
  await world.asOtherClient("INBOX", (client) => client.messageDelete("1:*"));
  await world.asOtherClient(archive, (client) => client.messageDelete("1:*"));
  expect(await counts()).toEqual([0, 1, 1, 0]);
  await world.asOtherClient(archive, (client) => client.messageCopy("1:*", trash));
  expect(await counts()).toEqual([0, 0, 0, 1]);
  await world.asOtherClient(trash, (client) => client.messageDelete("1:*"));
  expect(world.gmail.account.mails.size).toBe(0);
});

test("search finds whole words, and takes Gmail's own queries", async () => {
  const world = await open();
  await world.deliver("INBOX", mail("a"));
  await world.deliver("INBOX", mail("b", "Grüße"), { flags: ["\\Seen"] });
  const find = (query) => world.asOtherClient("INBOX", (client) => client.search(query));
  expect(await find({ subject: "invoice" })).toEqual([1]);
  expect(await find({ subject: "voice" })).toEqual([]);
  expect(await find({ gmraw: 'from:ann@x.test (subject:grüße OR "boiler invoice") -is:unread' })).toEqual([2]);
});

test("a change raises the modseq, and reaches a connection that idles", async () => {
  const world = await open();
  await world.deliver("INBOX", mail("a"));
  const changed = await world.asOtherClient("INBOX", async (client) => {
    client.enabled.add("CONDSTORE");
    const changedSince = client.mailbox.highestModseq;
    const arrival = new Promise((resolve) => client.once("exists", resolve));
    void client.idle();
    await world.deliver("INBOX", mail("b"));
    await arrival;
    return client.fetchAll("1:*", { uid: true }, { changedSince });
  });
  expect(changed.map(({ uid }) => uid)).toEqual([2]);
});
