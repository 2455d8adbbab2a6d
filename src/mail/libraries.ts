import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** Loads a library on first use, so that the server's start does not pay for it and its callers stay synchronous. */
function lazy<T>(name: string): () => T {
  let library: T | undefined;
  return () => {
    library ??= require(name) as T;
    return library;
  };
}

export const htmlparser = lazy<typeof import("htmlparser2")>("htmlparser2");
export const iconv = lazy<typeof import("iconv-lite")>("iconv-lite");
export const mimeFuncs = lazy<typeof import("nodemailer/lib/mime-funcs")>("nodemailer/lib/mime-funcs");
export const postalMime = lazy<typeof import("postal-mime")>("postal-mime");
