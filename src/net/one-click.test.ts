import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { certificates } from "../../test/support/servers/certificates.ts";
import { postOneClick } from "./one-click.ts";

const PUBLIC = "93.184.216.34";

/** Names resolve to what the test says, and every connection goes to its own loopback server, whatever was asked for. */
async function fakeNetwork(addresses, status = 200, { caFile, cert, key } = certificates("list.test")) {
  const [requests, dialled] = [[], []];
  const server = createServer({ cert, key }, async (request, response) => {
    const { method, url, headers, socket } = request;
    requests.push({ method, url, headers, name: socket.servername, body: await text(request) });
    response.writeHead(status, { location: "https://list.test/next", "set-cookie": "a=b" }).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address();
  const dial = (...asked) => dialled.push(asked) && connect(port, "127.0.0.1");
  return { server, requests, dialled, resolve: async () => addresses, connect: dial, ca: readFileSync(caFile) };
}

test("it posts RFC 8058's body to the address that was checked, and nothing more", async () => {
  const network = await fakeNetwork(["2606:2800::1", PUBLIC]);
  await postOneClick("https://list.test/u?id=7#x", network);
  expect(network.dialled).toEqual([[PUBLIC, 443]]);
  expect(network.requests).toMatchObject([
    { name: "list.test", method: "POST", url: "/u?id=7", body: "List-Unsubscribe=One-Click" },
  ]);
  expect(Object.keys(network.requests[0].headers).sort()).toEqual([
    "connection",
    "content-length",
    "content-type",
    "host",
  ]);
});

test.each([
  ["for another name", "other.test", "list.test", true],
  ["for the address that was reached, and not the name", "list.test", undefined, true],
  ["for a name, where the link has an address", PUBLIC, "list.test", true],
  ["from an unknown authority", "list.test", "list.test", false],
])("a certificate %s is refused before anything is said", async (_, host, name, trusted) => {
  const { ca, ...network } = await fakeNetwork([PUBLIC], 200, certificates(name));
  const posting = postOneClick(`https://${host}/u`, { ...network, ca: trusted ? ca : undefined });
  await expect(posting).rejects.toThrow(`The certificate of ${host} is not valid`);
  expect([network.dialled.length, network.requests]).toEqual([1, []]);
});

test("a connection that is refused is named as that", async () => {
  const network = await fakeNetwork([PUBLIC]);
  network.server.close();
  await expect(postOneClick("https://list.test/u", network)).rejects.toThrow(/did not answer .*ECONNREFUSED/);
});

test("a redirect is not followed", async () => {
  const network = await fakeNetwork([PUBLIC], 302);
  await expect(postOneClick("https://list.test/u", network)).rejects.toThrow(/redirect/);
  expect(network.dialled).toHaveLength(1);
});

test("what is not HTTPS to a public address is never dialled", async () => {
  const special = "127.0.0.1 0.0.0.0 10.1.2.3 172.31.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255";
  const network = await fakeNetwork([PUBLIC]);
  for (const address of `${special} ::1 :: fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::`.split(" ")) {
    const resolve = async () => [PUBLIC, address];
    await expect(postOneClick("https://list.test/", { ...network, resolve })).rejects.toThrow(/private or local/);
  }
  for (const url of [
    "http://list.test/",
    "https://u:p@list.test/",
    "https://2130706433/",
    "https://0x7f.1/",
    "https://[::1]/",
  ]) {
    await expect(postOneClick(url, network)).rejects.toThrow(/^not_allowed/);
  }
  expect(network.dialled).toEqual([]);
});
