// The start of every script that Postwright runs with osascript; the other files add operations to it.
// It answers one line of JSON for each line of JSON on standard input, until that ends. Both are pure ASCII, so a
// read never ends inside a character. No data is ever part of a script.
ObjC.import("Foundation");

const Mail = Application("com.apple.mail");

const script = {
  /** Run when the input ends, also when that is because Postwright died. */
  lastly: [],

  /** An error of our own, which has a kind where Mail's have a number. */
  refuse(kind) {
    throw Object.assign(new Error(kind), { kind });
  },

  /** Mail's own errors about one object; not those that mean it cannot be reached at all. */
  tolerate(work, fallback) {
    try {
      return work();
    } catch (error) {
      if ([-600, -609, -1712, -1743, -1744].includes(error.errorNumber)) throw error;
      return fallback;
    }
  },
};

const operations = {
  pause({ seconds }) {
    delay(seconds);
  },

  /** Any other question would launch Mail. */
  accounts({ launch }) {
    if (!launch && !Mail.running()) return [];
    return Mail.accounts().map((account) => ({
      folder: account.id(),
      name: account.name(),
      fullName: script.tolerate(() => account.fullName(), null) || "",
      addresses: script.tolerate(() => account.emailAddresses(), null) || [],
    }));
  },
};

function answer(line) {
  try {
    const { operation, request } = JSON.parse(line);
    return { value: operations[operation](request) };
  } catch (error) {
    return { error: { number: error.errorNumber, kind: error.kind, message: String(error.message) } };
  }
}

function writeLine(value) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const line = `${JSON.stringify(value).replace(/[^ -~]/g, escaped)}\n`;
  $.NSFileHandle.fileHandleWithStandardOutput.writeData($(line).dataUsingEncoding($.NSUTF8StringEncoding));
}

// biome-ignore lint/correctness/noUnusedVariables: osascript calls it
function run() {
  let pending = "";
  for (;;) {
    const data = $.NSFileHandle.fileHandleWithStandardInput.availableData;
    if (Number(data.length) === 0) break;
    const lines = ObjC.unwrap($.NSString.alloc.initWithDataEncoding(data, $.NSUTF8StringEncoding)).split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop();
    for (const line of lines) writeLine(answer(line));
  }
  for (const step of script.lastly) step();
}
