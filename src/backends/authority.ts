import { readFile } from "node:fs/promises";
import { Failure, messageOf } from "../failure.ts";
import type { Server } from "./server.ts";

/** The certificates to trust in place of the system's, if the account names any. */
export async function authorityOf({ caFile, security }: Server, table: "imap" | "smtp"): Promise<Buffer | undefined> {
  try {
    return caFile && security !== "none" ? await readFile(caFile) : undefined;
  } catch (error) {
    const reason = `${table}.ca_file cannot be read (${messageOf(error)})`;
    throw new Failure("config_error", reason, "Point it at a PEM file");
  }
}
