import type { Credential } from "./server.ts";

/** Some servers repeat the command that they refuse, secret and all. */
export function redact(words: string, credential: Credential | null): string {
  if (!credential) return words;
  const secret = "password" in credential ? credential.password : credential.accessToken;
  if (!secret) return words;
  const encodesSecret = (word: string) => Buffer.from(word, "base64").includes(secret);
  const plain = words
    .replace(/[\w+/]{4,}={0,2}/g, (word) => (encodesSecret(word) ? "[secret]" : word))
    .replace(/(AUTH(?:ENTICATE)? \S+) [\w+/]{16,}={0,2}/gi, "$1 [secret]");
  const quoted = secret.replace(/["\\]/g, "\\$&");
  return plain.replaceAll(quoted, "[secret]").replaceAll(secret, "[secret]");
}

/** A web service's own words as one short line. No word is this long unless it is a token or an id. */
export function withoutTokens(words: string): string {
  const line = words.replace(/\p{Cc}/gu, " ").trim();
  return line.replace(/[\w.~+/=!*$-]{64,}/g, "[secret]").slice(0, 300);
}
