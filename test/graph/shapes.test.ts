import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ANSWERED, FLAGGED, SEEN } from "../../src/mail/email.ts";
import { JOURNEY } from "./journey.ts";
import { file, open, outgoing } from "./steps.ts";

const folderOf = (name) => dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));

/** The types know nothing of OData's annotations, and long values only slow the checker down. */
const forChecking = (value) =>
  JSON.stringify(value, (key, each) => {
    if (key.startsWith("@odata.")) return undefined;
    return typeof each === "string" ? each.slice(0, 40) : each;
  });

/** The type checker's complaints about these values, as literals of Microsoft's own types. */
async function complaintsAbout(shapes: { type: string; value: unknown }[]): Promise<string[]> {
  const folder = mkdtempSync(join(tmpdir(), "postwright-shapes-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const lines = new Set(shapes.map(({ type, value }) => `(${forChecking(value)}) satisfies Graph.${type};`));
  const paths = { graph: [join(folderOf("@microsoft/microsoft-graph-types"), "microsoft-graph.d.ts")] };
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, types: [], lib: ["es2023"], paths };
  writeFileSync(join(folder, "shapes.ts"), ['import type * as Graph from "graph";', ...lines].join("\n"));
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  const tsc = [join(folderOf("typescript"), "bin", "tsc"), "--project", folder, "--pretty", "false"];
  return new Promise((resolve) => {
    execFile(process.execPath, tsc, (error, output) => resolve(error ? output.trim().split(/\n(?! )/) : []));
  });
}

test("all that the simulator says, and is told, fits Microsoft's types", async () => {
  const shapes = [];
  const rest = async ({ backend, transport, seed }) => {
    const mail = file("old.eml", 0, { mimeType: "message/rfc822", content: (await outgoing()).mime });
    const { ref } = await seed({ attachments: [mail] });
    await backend.fetch([ref], "text");
    await backend.setFlags([ref], { add: [SEEN, FLAGGED, ANSWERED], remove: [] });
    await transport.send(await outgoing({ attachments: [file("a.pdf", 3_200_000)] }));
  };
  for (const part of [...Object.values(JOURNEY), rest]) {
    const opened = await open();
    opened.simulator.shapes = shapes;
    await part(opened);
  }
  const types = ["AttachmentItem", "FileAttachment", "ItemAttachment", "MailFolder", "Message", "UploadSession"];
  expect([...new Set(shapes.map(({ type }) => type))].sort()).toEqual(types);
  expect(await complaintsAbout(shapes)).toEqual([]);
});

test("the check catches a wrong name, type and enum value", async () => {
  const wrong = [{ isSeen: true }, { isRead: "yes" }, { flag: { flagStatus: "starred" } }];
  const complaints = await complaintsAbout(wrong.map((value) => ({ type: "Message", value })));
  expect(complaints).toEqual(
    [/isSeen/, /'string' is not assignable/, /starred/].map((text) => expect.stringMatching(text)),
  );
});
