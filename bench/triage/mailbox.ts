import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS } from "../../src/limits.ts";
import { ensure } from "../measure.ts";
import { mimeOf } from "./mime.ts";

/**
 * Made-up, model-labelled mail, one owner a file. The first line is the owner and their aliases. Each other line is
 * `label|age in days|from|to|subject|options|text`. The label is the list that the message belongs in, `caution` for
 * a fraud, or `-`. A person is written out once and then named by their first word. `Re:` alone answers the line above.
 * `x20` repeats a message on twenty days; mime.ts has the other options.
 */
export function readMailboxes(now: number, folder: string) {
  const files = readdirSync(folder).filter((file) => file.endsWith(".txt"));
  ensure(files.length > 0, `${folder} holds no .txt mailboxes`);
  return files.map((file) => {
    const [head, ...lines] = readFileSync(join(folder, file), "utf8").trim().split("\n");
    const [owner, ...aliases] = head.split(", ");
    const people = new Map([["me", owner]]);
    const person = (who: string) => {
      if (who.includes("<") && !people.has(who.split(" ")[0])) people.set(who.split(" ")[0], who);
      return people.get(who) ?? who;
    };
    const [, name, address] = /(.*) <(.*)>/.exec(owner);
    let above;
    const messages = lines.flatMap((line, n) => {
      const [label, age, from, to, subject, words, text] = line.split("|");
      const options = Object.fromEntries(words.split(" ").map((word) => [...word.split("="), true]));
      const answers = /^\w+:$/.test(subject);
      const letter = {
        label,
        from: person(from),
        to: to.split(",").map(person),
        cc: options.cc && person(options.cc),
        subject: answers ? `${subject} ${above.subject.replace(/^\w+: /, "")}` : subject,
        text: text.replaceAll("\\n", "\n"),
        parent: answers || options.away || options.bounce || options["plain-bounce"] ? above : undefined,
        sent: from === "me" || options.sent,
        options,
      };
      const copies = Array.from({ length: Number(/\bx(\d+)\b/.exec(words)?.[1] ?? 1) }, (_, day) => ({
        ...letter,
        id: `<${n}.${day}.${file}@mail.example>`,
        date: new Date(now - (Number(age) + day) * DAY_MS),
      }));
      above = copies[0];
      return copies.map((copy) => ({ ...copy, raw: mimeOf(copy, now) }));
    });
    return { title: file.replace(".txt", ""), name, addresses: [address, ...aliases], messages };
  });
}
