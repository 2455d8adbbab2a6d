import type { Command } from "commander";

export const kebab = (name: string) => name.replace(/(?<=[a-z])(?=[A-Z])|_/g, "-").toLowerCase();

const ANSWERS: Record<string, boolean> = { true: true, false: false };

/** Lets names be written as the tools have them (`--page_size`), and switches take a value (`--seen false`). */
export function respell(argv: string[], program: Command): string[] {
  const start = argv.findIndex((word) => !word.startsWith("-"));
  const command = program.commands.find((candidate) => candidate.name() === kebab(argv[start] ?? ""));
  if (!command) return argv;
  const optionOf = (flag: string) => command.options.find(({ long }) => long === flag);
  const words = [command.name(), ...argv.slice(0, start)];
  const rest = argv.slice(start + 1);
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") return [...words, word, ...rest];
    const [, typed = "", attached] = /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const flag = kebab(typed).replace(/^--account-name$/, "--account");
    const option = optionOf(flag);
    const answer = ANSWERS[(attached ?? rest[0] ?? "").toLowerCase()];
    if (!option) words.push(word);
    else if (option.required) words.push(flag, ...(attached === undefined ? rest.splice(0, 1) : [attached]));
    else if (typeof answer !== "boolean" || option.negate) words.push(attached === undefined ? flag : word);
    else {
      const opposite = optionOf(`--no-${flag.slice(2)}`)?.long;
      words.push(...(answer ? [flag] : opposite ? [opposite] : []));
      if (attached === undefined) rest.shift();
    }
  }
  return words;
}
