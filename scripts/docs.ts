// Rewrites what is generated from the tool definitions: the reference, and the record of released schemas.
import { readFileSync, writeFileSync } from "node:fs";
import { packageFile } from "../src/package.ts";
import { breaks, currentSchemas, RELEASED } from "../test/support/tool-schemas.ts";
import { toolReference } from "./tool-reference.ts";

const broken = breaks(JSON.parse(readFileSync(RELEASED, "utf8")), currentSchemas());
if (broken.length > 0) {
  console.error(`These changes would break programs written against a release:\n${broken.join("\n")}`);
  process.exit(1);
}
const lines = Object.entries(currentSchemas()).map(
  ([name, schemas]) => `${JSON.stringify(name)}: ${JSON.stringify(schemas)}`,
);
writeFileSync(RELEASED, `{\n${lines.join(",\n")}\n}\n`);
writeFileSync(packageFile("docs/tools.md"), toolReference());
