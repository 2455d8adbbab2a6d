import { expect, test } from "vitest";
import { ANSWERED, FLAGGED, SEEN } from "../../src/mail/email.ts";
import { EVERYTHING } from "../../src/mail/query/query.ts";
import { codesOf, refusalOf, type Stage, valueIn } from "./stage.ts";

export function changing(stage: Stage) {
  const set = async (ref, change) =>
    valueIn((await stage.backend.setFlags([ref], { add: [], remove: [], ...change }))[0]);

  test("flags change on the messages named, and the answer is their state afterwards", async () => {
    const [a, other] = await stage.seed("INBOX", { flags: [FLAGGED] }, {});
    expect((await set(a.ref, { add: [SEEN] })).flags.toSorted()).toEqual([FLAGGED, SEEN]);
    expect(await set(a.ref, { add: [SEEN], remove: [FLAGGED] })).toMatchObject({ ref: a.ref, flags: [SEEN] });
    expect(await stage.flagsAtProvider("INBOX", a.id)).toEqual([SEEN]);
    expect(await stage.flagsAtProvider("INBOX", other.id)).toEqual([]);
  });

  test.each([
    ["answered", ANSWERED],
    ["tags", "todo"],
  ])("%s: the flag is kept, found and taken off, or refused as unsupported", async (feature, flag) => {
    const [{ id, ref }] = await stage.seed("INBOX", {});
    if (stage.lacks(feature)) return expect(await refusalOf(set(ref, { add: [flag] }))).toBe("unsupported");
    expect((await set(ref, { add: [flag] })).flags).toEqual([flag]);
    expect(await stage.flagsAtProvider("INBOX", id)).toEqual([flag]);
    expect((await stage.search("INBOX", { kind: "flag", flag })).ids).toEqual([id]);
    expect((await set(ref, { remove: [flag] })).flags).toEqual([]);
  });

  test("a flag's colour is kept and cleared, where the provider has colours, and is never a tag", async () => {
    const [{ ref }] = await stage.seed("INBOX", {});
    const colored = await set(ref, { add: [FLAGGED], color: 5 }).catch((failure) => failure);
    if (colored instanceof Error) return expect(colored.code).toBe("unsupported");
    expect(colored).toMatchObject({ flags: [FLAGGED], color: 5 });
    expect(await set(ref, { add: [FLAGGED], color: 2 })).toMatchObject({ color: 2 });
    expect(await stage.backend.stat([ref])).toMatchObject([{ color: 2 }]);
    const cleared = await set(ref, { remove: [FLAGGED], color: -1 });
    expect([cleared.flags, cleared.color]).toEqual([[], undefined]);
  });

  test("a move takes the messages named, with their flags, size and arrival time", async () => {
    const [from, to] = [await stage.newMailbox(), await stage.newMailbox()];
    const received = new Date("2022-02-02T02:02:02Z");
    const [a, stays, b] = await stage.seed(from, { flags: [FLAGGED, SEEN], received }, {}, {});
    const before = await stage.read(a.ref);
    const places = (await stage.backend.move([b.ref, a.ref], from, to)).map(valueIn);
    expect([await stage.held(from), await stage.held(to)]).toEqual([[stays.id], [a.id, b.id].sort()]);

    const { stored } = await stage.search(to, EVERYTHING);
    const after = [b, a].map(({ id }) => stored.find(({ message }) => message.messageId === id));
    expect(after[1]).toMatchObject({ size: before.size, received: before.received });
    // Where mailboxes are labels, the new one is also a tag.
    const flags = after[1].flags.filter((flag) => flag !== to);
    expect([after[1].identity, flags.toSorted()]).toEqual([before.identity, [FLAGGED, SEEN]]);
    for (const [index, place] of places.entries()) {
      if (place) expect(place).toMatchObject({ ref: after[index].ref, mailboxes: expect.arrayContaining([to]) });
    }
    expect((await stage.backend.stat([a.ref]))[0]?.mailboxes ?? []).not.toContain(from);
  });

  test("a message goes to Trash and back", async () => {
    const { trash } = stage.world.mailboxes;
    const [{ id, ref }] = await stage.seed("INBOX", {});
    expect(codesOf(await stage.backend.move([ref], "INBOX", trash))).toEqual(["ok"]);
    expect(await stage.held("INBOX")).not.toContain(id);
    const [trashed] = (await stage.search(trash, { kind: "messageId", id })).stored;
    expect(codesOf(await stage.backend.move([trashed.ref], trash, "INBOX"))).toEqual(["ok"]);
    expect(await stage.held("INBOX")).toContain(id);
    expect(await stage.held(trash)).not.toContain(id);
  });

  test("a move to a mailbox that does not exist fails and keeps the message", async () => {
    const [{ id, ref }] = await stage.seed("INBOX", {});
    expect(await refusalOf(stage.backend.move([ref], "INBOX", await stage.newName()))).toBe("mailbox_not_found");
    expect(await stage.held("INBOX")).toContain(id);
  });

  test("a change to a message that is gone is not_found, and the rest of the batch is done", async () => {
    const { junk, trash } = stage.world.mailboxes;
    const [{ id, ref }] = await stage.seed(junk, {});
    const refs = [await stage.goneRef(), ref];
    expect(codesOf(await stage.backend.setFlags(refs, { add: [SEEN], remove: [] }))).toEqual(["not_found", "ok"]);
    expect(codesOf(await stage.backend.move(refs, junk, trash))).toEqual(["not_found", "ok"]);
    expect(await stage.flagsAtProvider(trash, id)).toEqual([SEEN]);
  });

  test("erase removes the messages named, and no others, for good", async () => {
    const { trash } = stage.world.mailboxes;
    const [doomed] = await stage.seed(trash, {}, {});
    const others = (await stage.held(trash)).filter((id) => id !== doomed.id);
    expect(codesOf(await stage.backend.erase([doomed.ref]))).toEqual(["ok"]);
    expect(await stage.held(trash)).toEqual(others);
    expect(await stage.backend.stat([doomed.ref])).toEqual([null]);
    expect(codesOf(await stage.backend.erase([doomed.ref]))).toEqual(["not_found"]);
  });

  test("a mailbox is made once, and renamed with its mail", async () => {
    const [name, newName] = [await stage.newName("Reçus "), await stage.newName("領収書")];
    await stage.backend.createMailbox(name);
    expect(await stage.listed(name, { fresh: false })).toBeDefined();
    const [{ id }] = await stage.seed(name, {});
    await refusalOf(stage.backend.createMailbox(name));

    await stage.backend.renameMailbox(name, newName);
    expect(await stage.listed(name, { fresh: false })).toBeUndefined();
    expect(await stage.held(newName)).toEqual([id]);
    expect((await stage.search(newName, EVERYTHING)).ids).toEqual([id]);
  });

  test("a rename never lands on another mailbox", async () => {
    const [first, second] = [await stage.newMailbox(), await stage.newMailbox()];
    const [[a], [b]] = [await stage.seed(first, {}), await stage.seed(second, {})];
    await refusalOf(stage.backend.renameMailbox(first, second));
    expect([await stage.held(first), await stage.held(second)]).toEqual([[a.id], [b.id]]);
  });

  test("only a mailbox without messages or mailboxes is deleted", async () => {
    const [empty, full, parent] = [await stage.newMailbox(), await stage.newMailbox(), await stage.newMailbox()];
    const child = `${parent}${(await stage.listed(parent)).delimiter}Child`;
    await stage.backend.createMailbox(child);
    const [{ id }] = await stage.seed(full, {});
    await refusalOf(stage.backend.deleteMailbox(full));
    await refusalOf(stage.backend.deleteMailbox(parent));
    expect(await stage.held(full)).toEqual([id]);
    expect(await stage.listed(child)).toBeDefined();

    const deleting = stage.backend.deleteMailbox(empty);
    if (stage.lacks("deleteMailbox")) return expect(await refusalOf(deleting)).toBe("unsupported");
    await deleting;
    expect(await stage.listed(empty, { fresh: false })).toBeUndefined();
  });
}
