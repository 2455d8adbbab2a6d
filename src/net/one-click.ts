import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { request } from "node:http";
import { BlockList, connect, isIP, type Socket } from "node:net";
import { connect as secure } from "node:tls";
import { Failure, messageOf } from "../failure.ts";

/** The way to a stranger's server. Tests bring their own. */
interface Network {
  resolve(host: string): Promise<string[]>;
  connect(address: string, port: number): Socket;
  /** The authority to trust in place of the system's. */
  ca?: Buffer;
}

const INTERNET: Network = {
  resolve: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),
  connect: (address, port) => connect(port, address),
};

const TIMEOUT_MS = 15_000;
const BODY = "List-Unsubscribe=One-Click";

function listOf(family: "ipv4" | "ipv6", subnets: string): BlockList {
  const list = new BlockList();
  for (const [network = "", prefix] of subnets.split(/\s+/).map((subnet) => subnet.split("/"))) {
    list.addSubnet(network, Number(prefix), family);
  }
  return list;
}

// IANA's special-purpose registries. Of IPv6 only global unicast is let through, less what tunnels to IPv4.
const SPECIAL_V4 = listOf(
  "ipv4",
  `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24
   192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3`,
);
const GLOBAL_V6 = listOf("ipv6", "2000::/3");
const SPECIAL_V6 = listOf("ipv6", "2001::/23 2001:db8::/32 2002::/16 3fff::/20");

function isPublic(address: string): boolean {
  if (isIP(address) === 4) return !SPECIAL_V4.check(address, "ipv4");
  return isIP(address) === 6 && GLOBAL_V6.check(address, "ipv6") && !SPECIAL_V6.check(address, "ipv6");
}

const refused = (reason: string) => new Failure("not_allowed", reason, "Nothing was requested");

async function post(url: URL, network: Network, signal: AbortSignal): Promise<number> {
  if (url.protocol !== "https:") throw refused("The address is not HTTPS");
  if (url.username || url.password) throw refused("The address holds a user name or password");
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const addresses = isIP(host) ? [host] : await network.resolve(host);
  // IPv4 first, since many networks resolve IPv6 and cannot reach it.
  const [address] = addresses.toSorted((a, b) => isIP(a) - isIP(b));
  if (!address || !addresses.every(isPublic)) throw refused(`${host} is a private or local address`);
  const socket = secure({
    // To the address that was checked: the name is never resolved a second time.
    socket: network.connect(address, Number(url.port || 443)),
    host,
    servername: isIP(host) ? undefined : host,
    ca: network.ca,
  });
  const sent = request({
    createConnection: () => socket,
    method: "POST",
    path: url.pathname + url.search,
    headers: { host: url.host, "content-type": "application/x-www-form-urlencoded", "content-length": BODY.length },
    signal,
  }).end(BODY);
  const [response] = await once(sent, "response").catch((error) => {
    throw socket.authorizationError ? refused(`The certificate of ${host} is not valid (${messageOf(error)})`) : error;
  });
  sent.on("error", () => {}).destroy();
  return response.statusCode;
}

/** RFC 8058's request, to a URL that a stranger chose: no cookies, no redirects, and nothing of the answer but its status. */
export async function postOneClick(target: string, network: Network = INTERNET): Promise<void> {
  const url = new URL(target);
  const status = await post(url, network, AbortSignal.timeout(TIMEOUT_MS)).catch((error) => {
    if (error instanceof Failure) throw error;
    throw new Failure("connection_failed", `${url.host} did not answer (${messageOf(error)})`, "Try again later");
  });
  if (status >= 200 && status < 300) return;
  const what = status >= 300 && status < 400 ? "a redirect, which is not followed" : `status ${status}`;
  throw new Failure("provider_error", `${url.host} answered with ${what}`, "The owner can open the link");
}
