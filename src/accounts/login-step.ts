import type { AccountConfig } from "./config.ts";

/** The next step after any refused or missing sign-in. */
export function loginStep({ name }: Pick<AccountConfig, "name">): string {
  return `Run \`postwright login ${/^[\w.@-]+$/.test(name) ? name : JSON.stringify(name)}\``;
}
