// The system programs that tests and benchmarks drive. Imports nothing that is not part of Node.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const PROGRAMS = {
  dovecot: { commands: ["dovecot"], apt: "dovecot-imapd", brew: "dovecot" },
  openssl: { commands: ["openssl"], apt: "openssl", brew: "openssl" },
  notmuch: { commands: ["notmuch"], apt: "notmuch", brew: "notmuch" },
  chromium: {
    commands: ["chromium", "chromium-browser", "google-chrome", "Google Chrome"],
    apt: "chromium",
    brew: "--cask google-chrome",
  },
};

const FOLDERS = [
  "/usr/sbin",
  "/usr/local/sbin",
  "/opt/homebrew/sbin",
  "/Applications/Google Chrome.app/Contents/MacOS",
];

function locate(commands) {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...FOLDERS];
  return commands.flatMap((command) => folders.map((folder) => join(folder, command))).find((path) => existsSync(path));
}

/** The full path of a program, or undefined. */
export function findProgram(name) {
  return locate(PROGRAMS[name].commands);
}

/** Installs the missing ones with apt, as root or through a sudo that asks for no password; else ends this process. */
export function requirePrograms(...names) {
  const missing = () => names.filter((name) => !findProgram(name));
  if (missing().length === 0) return;
  const packages = missing().map((name) => PROGRAMS[name].apt);
  if (locate(["apt-get"])) {
    const [command, ...prefix] = [
      ...(process.getuid?.() === 0 ? [] : ["sudo", "-n"]),
      "env",
      "DEBIAN_FRONTEND=noninteractive",
    ];
    const apt = (...args) => spawnSync(command, [...prefix, "apt-get", "-qq", ...args], { stdio: "inherit" });
    console.error(`Installing ${packages.join(", ")}`);
    apt("update");
    apt("install", "-y", "--no-install-recommends", ...packages);
  }
  if (missing().length === 0) return;
  const advice =
    process.platform === "darwin"
      ? missing().map((name) => `brew install ${PROGRAMS[name].brew}`)
      : [`sudo apt-get install ${packages.join(" ")}`];
  console.error(`This needs ${missing().join(" and ")}, which could not be installed. Run:\n  ${advice.join("\n  ")}`);
  process.exit(1);
}
