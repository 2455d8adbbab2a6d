import { expect, test } from "vitest";
import { discover } from "./discover.ts";

const OWN = "https://autoconfig.example.org/mail/config-v1.1.xml";

const server = (tag, type, host, port, socket, user = "%EMAILADDRESS%") =>
  `<${tag} type="${type}"><hostname>${host}</hostname><port>${port}</port><socketType>${socket}</socketType>
   <username>${user}</username></${tag}>`;
const incoming = (...fields) => server("incomingServer", "imap", ...fields);
const page = (...servers) =>
  `<?xml version="1.0"?><clientConfig><emailProvider>${servers.join("")}</emailProvider></clientConfig>`;

/** A network that knows only these answers. */
function network(answers = {}) {
  const asked = [];
  const answer = async (question) => {
    asked.push(question);
    return answers[question] ?? Promise.reject(new Error("ENOTFOUND"));
  };
  return { asked, get: answer, srv: answer, mx: (domain) => answer(`MX ${domain}`) };
}

test("a known provider needs no look-up", async () => {
  const net = network();
  expect((await discover("me@fastmail.com", net)).imap.host).toBe("imap.fastmail.com");
  expect(net.asked).toEqual([]);
});

test("autoconfig gives the best encrypted IMAP and SMTP servers, and no request carries the address", async () => {
  const net = network({
    [OWN]: page(
      server("incomingServer", "pop3", "pop.example.org", 995, "SSL"),
      incoming("old.example.org", 143, "STARTTLS"),
      incoming("imap.%EMAILDOMAIN%", 993, "SSL", "%EMAILLOCALPART%"),
      server("outgoingServer", "smtp", "smtp.example.org", 587, "STARTTLS"),
    ),
  });
  expect(await discover("dana@example.org", net)).toMatchObject({
    imap: { host: "imap.example.org", port: 993, security: "tls", user: "dana" },
    smtp: { host: "smtp.example.org", port: 587, security: "starttls", user: "dana@example.org" },
  });
  expect(net.asked.join()).not.toMatch(/dana|ispdb/);
});

test.each([
  ["clear text", page(incoming("imap.example.org", 143, "plain"))],
  ["a host with control characters", page(incoming("a&#27;[2J.example.org", 993, "SSL"))],
  ["an impossible port", page(incoming("imap.example.org", 99999, "SSL"))],
  ["a web page", "<html><body>Not found"],
])("an answer with %s finds nothing", async (_, xml) => {
  expect(await discover("me@example.org", network({ [OWN]: xml }))).toBeNull();
});

test.each([
  ["ASPMX.L.GOOGLE.com", "gmail"],
  ["example-org.mail.protection.outlook.com", "exchange-online"],
])("the exchanger %s means the preset %s", async (exchange, id) => {
  const records = [
    { exchange: "backup.example.net", priority: 20 },
    { exchange, priority: 1 },
  ];
  expect((await discover("me@example.org", network({ "MX example.org": records }))).preset.id).toBe(id);
});

test("the database is asked about the exchanger's domain too", async () => {
  const net = network({
    "MX example.org": [{ exchange: "mx1.example.net", priority: 1 }],
    "https://v1.ispdb.net/example.net": page(incoming("imap.example.net", 993, "SSL")),
  });
  expect((await discover("me@example.org", net)).imap.host).toBe("imap.example.net");
});

test("SRV records come last: the lowest priority wins, and a dot means none", async () => {
  const net = network({
    "_imaps._tcp.example.org": [
      { name: "b.example.org", port: 993, priority: 10 },
      { name: "a.example.org.", port: 994, priority: 0 },
    ],
    "_submissions._tcp.example.org": [{ name: ".", port: 0, priority: 0 }],
    "_submission._tcp.example.org": [{ name: "s.example.org", port: 587, priority: 0 }],
  });
  expect(await discover("me@example.org", net)).toMatchObject({
    imap: { host: "a.example.org", port: 994, security: "tls" },
    smtp: { host: "s.example.org", security: "starttls" },
  });
});
