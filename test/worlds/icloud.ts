import { type DovecotWorld, type DovecotWorldOptions, dovecotWorld } from "./dovecot.ts";

/** Dovecot cut down to what iCloud is reported to do. */
export async function icloudWorld(options: DovecotWorldOptions = {}): Promise<DovecotWorld> {
  const world = await dovecotWorld({
    capabilities: "IMAP4rev1 SASL-IR CONDSTORE ENABLE ID NAMESPACE UIDPLUS CHILDREN UNSELECT ESEARCH IDLE LIST-STATUS",
    names: { sent: "Sent Messages", trash: "Deleted Messages" },
    attributes: ["sent", "trash"],
    ...options,
  });
  world.relay.rewriteResponses((line) => {
    if (/^\* (ENABLED\b|SEARCH$)/.test(line)) return null;
    // Most capabilities show only after login.
    return line.replace(/^\* OK \[CAPABILITY [^\]]*\]/, (all) => all.replace(/ (CONDSTORE|UIDPLUS|IDLE)\b/g, ""));
  });
  // FETCH RFC822 answers without a body.
  const whole = /(?<=[ (])RFC822(?=[ )]|$)/i;
  world.relay.intercept(({ verb, text }) =>
    verb.endsWith("FETCH") && whole.test(text) ? { rewrite: () => text.replace(whole, "UID") } : undefined,
  );
  return world;
}
