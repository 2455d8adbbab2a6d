import { copyFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { BenchFixture } from "./bench-fixture.ts";
import { ensure, type Figure, timed } from "./measure.ts";
import type { Notmuch } from "./notmuch.ts";
import { sync } from "./program.ts";

export async function firstSync(fixture: BenchFixture, notmuch?: Notmuch): Promise<Figure[]> {
  const { relay, size } = fixture;
  const home = fixture.newHome("full", { index_attachments: false });
  relay.resetCounts();
  const seconds = (await timed(() => sync(home))) / 1000;
  const downloaded = relay.bytesFromServer;
  ensure(downloaded > size * 1000, "The sync has not fetched the mail");
  const { POSTWRIGHT_CONFIG } = fixture.newHome();
  copyFileSync(POSTWRIGHT_CONFIG, home.POSTWRIGHT_CONFIG);
  const attachments = (await timed(() => sync(home))) / 1000;
  ensure(relay.bytesFromServer > downloaded + size * 10, "The sync has not fetched the attachments");
  fixture.synced = home;
  relay.resetCounts();
  const again = await timed(() => sync(home));
  const baseline = notmuch && notmuch.indexingMs / 1000;
  const ratio = baseline ? `, ${(baseline / seconds).toFixed(1)} times as fast as \`notmuch new\`` : "";
  return [
    {
      name: "First sync of the text",
      value: seconds,
      unit: "s",
      target: baseline && baseline / 3,
      notmuch: baseline,
      note: `${Math.round(size / seconds)} messages a second${ratio}`,
    },
    { name: "Then the attachments", value: attachments, unit: "s" },
    { name: "Downloaded for the text", value: downloaded / 1e6, unit: "MB" },
    { name: "Index on disk", value: statSync(join(home.POSTWRIGHT_DATA_DIR, "index.sqlite")).size / 1e6, unit: "MB" },
    {
      name: "Sync with nothing new",
      value: again / 1000,
      unit: "s",
      notmuch: notmuch && (await timed(() => notmuch.run("new", "--quiet"))) / 1000,
      note: `${relay.bytesFromServer} bytes from the server, sign-in included`,
    },
  ];
}
