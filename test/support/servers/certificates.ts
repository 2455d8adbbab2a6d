import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../../src/package.ts";

/** A throwaway authority, and a certificate from it for this name, or else for 127.0.0.1, which `localhost` does not fit. */
export function certificates(name?: string): { caFile: string; cert: Buffer; key: Buffer } {
  const folder = packageFile(`.cache/certificates${name ? `-${name}` : ""}`);
  if (!existsSync(folder)) generate(folder, name ? `DNS:${name}` : "IP:127.0.0.1");
  return {
    caFile: join(folder, "ca.pem"),
    cert: readFileSync(join(folder, "cert.pem")),
    key: readFileSync(join(folder, "key.pem")),
  };
}

function generate(folder: string, name: string): void {
  mkdirSync(packageFile(".cache"), { recursive: true });
  const cwd = mkdtempSync(`${folder}-`);
  const openssl = (line: string) => execFileSync("openssl", line.split(" "), { cwd, stdio: "pipe" });
  const newKey = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
  writeFileSync(join(cwd, "names"), `subjectAltName=${name}\n`);
  openssl(`req -x509 ${newKey} -keyout ca.key -out ca.pem -days 3650 -subj /CN=test-authority`);
  openssl(`req ${newKey} -keyout key.pem -out request.pem -subj /CN=test-server`);
  openssl("x509 -req -in request.pem -CA ca.pem -CAkey ca.key -set_serial 1 -days 3650 -extfile names -out cert.pem");
  rmSync(join(cwd, "ca.key"));
  try {
    renameSync(cwd, folder);
  } catch (error) {
    rmSync(cwd, { recursive: true });
    // Another test process may have been quicker.
    if (!existsSync(folder)) throw error;
  }
}
