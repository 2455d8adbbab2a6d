import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";

/** An empty home folder for one test, and the environment of someone who lives in it. */
export function emptyHome() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "postwright-home-")));
  onTestFinished(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 }));
  const config = join(path, "config.toml");
  const data = join(path, "data");
  return {
    path,
    config,
    data,
    env: {
      HOME: path,
      USERPROFILE: path,
      POSTWRIGHT_CONFIG: config,
      POSTWRIGHT_DATA_DIR: data,
      POSTWRIGHT_KEYCHAIN: "off",
    },
    read: (file: string) => readFileSync(join(path, file), "utf8"),
    write(file: string, content: string | Buffer) {
      mkdirSync(dirname(join(path, file)), { recursive: true });
      writeFileSync(join(path, file), content);
      return join(path, file);
    },
  };
}

export type Home = ReturnType<typeof emptyHome>;

/** Moves this process into an empty home until the test ends. */
export function enterEmptyHome(env: Record<string, string> = {}): Home {
  const home = emptyHome();
  for (const name of Object.keys(process.env).filter((key) => /^(POSTWRIGHT|MCP_EMAIL_SERVER|XDG)_/.test(key))) {
    vi.stubEnv(name, undefined);
  }
  for (const [name, value] of Object.entries({ ...home.env, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return home;
}
