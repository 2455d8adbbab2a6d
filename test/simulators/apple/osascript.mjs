// Stands in for /usr/bin/osascript: runs a JXA script against the simulated Mail, with none of Node's globals.
import { readFileSync, readSync, writeSync } from "node:fs";
import { createContext, runInContext } from "node:vm";
import { application, FilePath } from "./dictionary.mjs";
import { Mail } from "./mail.mjs";
import { appleError } from "./specifiers.mjs";

const EVENT_MS = 10;
const UTF8 = 4;

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** A pipe may be in non-blocking mode. */
function patiently(io) {
  for (;;) {
    try {
      return io();
    } catch (error) {
      if (error.code === "EOF") return 0;
      if (error.code !== "EAGAIN") throw error;
      block(1);
    }
  }
}

function parseArguments(argv) {
  const lines = [];
  let language;
  while (["-l", "-e"].includes(argv[0])) {
    const [flag, value] = argv.splice(0, 2);
    if (flag === "-l") language = value;
    else lines.push(value);
  }
  if (language !== "JavaScript") throw new Error("Only JavaScript is simulated");
  return lines.length ? lines.join("\n") : readFileSync(argv[0] === "-" ? argv.shift() && 0 : argv.shift(), "utf8");
}

/** The few Foundation calls with which a script uses its standard input and output. */
function foundation(whileIdle) {
  const string = (js) => ({ js, dataUsingEncoding: (encoding) => encoding === UTF8 && { bytes: Buffer.from(js) } });
  return Object.assign(string, {
    NSUTF8StringEncoding: UTF8,
    NSString: { alloc: { initWithDataEncoding: (data, encoding) => encoding === UTF8 && string(`${data.bytes}`) } },
    NSFileHandle: {
      fileHandleWithStandardInput: {
        get availableData() {
          const buffer = Buffer.alloc(4096);
          const length = whileIdle(() => patiently(() => readSync(0, buffer)));
          // The bridge hands 64-bit numbers over as strings.
          return { bytes: buffer.subarray(0, length), length: String(length) };
        },
      },
      fileHandleWithStandardOutput: {
        writeData({ bytes }) {
          whileIdle(() => {
            for (let done = 0; done < bytes.length; ) done += patiently(() => writeSync(1, bytes, done));
          });
        },
      },
    },
  });
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export function main(home) {
  const argv = process.argv.slice(2);
  const mail = new Mail(home);
  const whileIdle = (wait) => {
    mail.leave();
    try {
      return wait();
    } finally {
      mail.enter();
    }
  };

  function event(name, work) {
    const { state, behaviour } = mail;
    if (state.script && state.script !== process.pid && isAlive(state.script)) state.overlaps++;
    state.script = process.pid;
    behaviour.running = true;
    const position = state.events.push(name) - 1;
    mail.advance(EVENT_MS);
    const fault = behaviour.faults.find(({ at, times }) => [name, position, "*"].includes(at) && times !== 0);
    try {
      if (!fault) return work();
      if (fault.times) fault.times--;
      if (fault.after) work();
      if (fault.error === "hang") whileIdle(() => block(120_000));
      throw appleError(fault.error === "hang" ? -1712 : fault.error);
    } catch (error) {
      throw error.errorNumber ? appleError(error.errorNumber, behaviour.german) : error;
    }
  }

  const context = createContext({
    Application(name) {
      if (!["Mail", "com.apple.mail"].includes(name)) throw appleError(-2700);
      return application(mail, event);
    },
    Path: (path) => new FilePath(path),
    delay: (seconds) => mail.advance(seconds * 1000),
    ObjC: { import() {}, unwrap: (object) => object.js },
    $: foundation(whileIdle),
  });

  mail.enter();
  try {
    mail.state.commandLines = [...new Set([...(mail.state.commandLines ?? []), argv.join(" ")])];
    runInContext(parseArguments(argv), context);
    const result = context.run?.(argv);
    if (result !== undefined) writeSync(1, `${result}\n`);
  } catch (error) {
    writeSync(2, `execution error: Error: ${error.message} (${error.errorNumber ?? -2700})\n`);
    process.exitCode = 1;
  }
  if (mail.state.script === process.pid) mail.state.script = null;
  mail.leave();
  mail.close();
}
