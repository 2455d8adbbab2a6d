import { spawn } from "node:child_process";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished } from "vitest";
import type { Home } from "./home.ts";

export const PROGRAM = join(import.meta.dirname, "../../bin/postwright.js");

function start(home: Home, command: string, args: string[], env = {}) {
  const child = spawn(command, args, {
    cwd: home.path,
    env: { PATH: process.env.PATH, TZ: "UTC", ...home.env, ...env },
  });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  child.stdin.on("error", () => {});
  onTestFinished(() => void child.kill());
  const status = new Promise<number | null>((resolve, reject) => child.on("close", resolve).on("error", reject));
  return { child, output, status };
}

/** Runs the built program in a pipe. */
export async function postwright(home: Home, args: string[], { input = "", env = {}, read = true } = {}) {
  const { child, output, status } = start(home, process.execPath, [PROGRAM, ...args], env);
  if (!read) child.stdout.destroy();
  child.stdin.end(input);
  return { status: await status, ...output, json: () => JSON.parse(output.stdout) };
}

/** Runs the built program at a pseudo-terminal of 100 columns, through `script`. */
export function atTerminal(home: Home, args: string[], env = {}) {
  const quoted = [process.execPath, PROGRAM, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  const line = `stty cols 100 rows 50; exec ${quoted.join(" ")}`;
  // BSD's script wants a real pipe as its input, where Node gives a socket.
  const [command, ...words] =
    process.platform === "linux"
      ? ["script", "-qefc", line, "/dev/null"]
      : ["bash", "-c", 'exec script -q /dev/null sh -c "$0" < <(cat)', line];
  const { child, output, status } = start(home, command, words, { TERM: "xterm", ...env });
  const screen = () => stripVTControlCharacters(output.stdout).replaceAll("\r", "");
  let seen = 0;
  return {
    screen,
    /** Waits for the question, then types the keys. */
    async answer(question: string, keys: string) {
      await expect.poll(() => screen().slice(seen), { timeout: 40_000, interval: 20 }).toContain(question);
      seen = screen().indexOf(question, seen) + question.length;
      child.stdin.write(keys);
    },
    ended: async () => ({ status: await status, screen: screen(), raw: output.stdout }),
  };
}
