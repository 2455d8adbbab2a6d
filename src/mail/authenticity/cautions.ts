import { groupBy } from "../../batches.ts";
import { addressKey } from "../address.ts";
import { clip } from "../characters.ts";
import type { Address, Envelope } from "../message.ts";
import type { History } from "../triage/history.ts";
import { isMachine, type Kind } from "../triage/kind.ts";
import {
  hostOf,
  isPublicDomain,
  organisationOf,
  resemblance,
  sameOrganisation,
  shapeOf,
  skeletonOf,
} from "./domains.ts";
import { providerChecks, vouchesFor } from "./results.ts";

/** Who wrote or received a conversation's earlier messages. Null where a new voice in it is no surprise, as on a list. */
export type Participants = () => string[] | null;

const shown = (text: string) => clip(text, 80);
const localPart = (address: string) => address.slice(0, address.lastIndexOf("@"));

/** Equal for "Ann Lee" and "Lee, Ann". Empty for a single word, which many people share. */
function nameKey(name: string): string {
  const words = skeletonOf(name.replace(/\(.*\)/, "")).match(/[\p{L}\p{M}]{2,}/gu) ?? [];
  const whole = words.length > 1 || /^[\p{sc=Han}\p{sc=Hangul}]{3,}$/u.test(name);
  return whole && !/@|\b(team|support|service|office|info|sales|accounts)\b/i.test(name) ? words.sort().join(" ") : "";
}

function directoryFrom({ contacts, own, names }: History) {
  const people = [...contacts, ...[...own].flatMap((address) => [...names, ""].map((name) => [address, name] as const))]
    .filter(([address]) => !isMachine(address))
    .map(([address, name]) => ({ address, name: nameKey(name), domain: organisationOf(address) }));
  const byDomain = groupBy(people, ({ domain }) => domain);
  const byLocalPart = groupBy(people, ({ address }) => localPart(address));
  return {
    byDomain,
    byLocalPart,
    byName: groupBy(people, ({ name }) => name),
    shapes: [...byDomain.keys()].map(shapeOf),
  };
}

const directories = new WeakMap<History, ReturnType<typeof directoryFrom>>();

function directoryOf(history: History) {
  const directory = directories.get(history) ?? directoryFrom(history);
  directories.set(history, directory);
  return directory;
}

const isKnown = (address: string, { contacts, own }: History) => contacts.has(address) || own.has(address);

/** A failure is believed from any header, since no forger would add one. Only the provider's own pass outweighs it. */
function failedAuthentication({ authentication }: Envelope, sender: string, history: History): string | undefined {
  if (!authentication) return undefined;
  const host = hostOf(sender);
  const own = providerChecks(authentication, history.verifier);
  const refuted = own?.some(({ method, result }) => method === "dmarc" && result === "fail");
  if (!refuted && own?.some((check) => vouchesFor(check, host))) return undefined;
  const checks = authentication.flatMap((header) => header.checks);
  const has = (method: string, result: string) =>
    checks.some((each) => each.method === method && each.result === result);
  // Forwarding breaks SPF, so its failure means something only where no signature holds.
  const unsigned = has("spf", "fail") && !has("dkim", "pass") && !has("dmarc", "pass");
  const failed = has("dmarc", "fail") ? "DMARC" : has("compauth", "fail") ? "Microsoft's check" : unsigned && "SPF";
  return failed ? `Failed authentication (${failed}): it may not come from ${shown(host)}.` : undefined;
}

/** The known domain that a stranger's passes for. */
function modelOfStranger({ name, address }: Address, history: History): string | undefined {
  const { byDomain, shapes } = directoryOf(history);
  const domain = organisationOf(address);
  if (byDomain.has(domain) || isPublicDomain(domain)) return undefined;
  const shape = shapeOf(domain);
  return shapes.find((known) => {
    const likeness = address.includes(`@${known.domain}.`) ? "possible" : resemblance(shape, known);
    if (!likeness || (likeness === "certain" && !isPublicDomain(known.domain))) return likeness;
    const key = nameKey(name);
    const isPersonal = !/^(info|hello|contact|support|sales|office|mail|admin|service|team)@/.test(address);
    return byDomain
      .get(known.domain)
      ?.some((each) => (key && each.name === key) || (isPersonal && localPart(each.address) === localPart(address)));
  })?.domain;
}

/** Answering a look-alike makes it a contact, and must not clear it. */
function modelOfContact(address: string, history: History): string | undefined {
  const met = history.met.get(address);
  if (!met?.byReply) return undefined;
  const namesakes = directoryOf(history).byLocalPart.get(localPart(address)) ?? [];
  return namesakes.find(
    (each) =>
      (history.met.get(each.address)?.age ?? 0) > met.age &&
      resemblance(shapeOf(organisationOf(address)), shapeOf(each.domain)) === "certain",
  )?.domain;
}

function lookAlikeDomain(from: Address, history: History): string | undefined {
  const model = isKnown(from.address, history) ? modelOfContact(from.address, history) : modelOfStranger(from, history);
  if (!model) return undefined;
  const whose = history.firms.includes(model) ? "your own domain" : "which you write to";
  return `${shown(organisationOf(from.address))} looks like ${model}, ${whose}, but is another domain.`;
}

function borrowedName({ name, address }: Address, history: History): string | undefined {
  const spelt = addressKey(/[^\s<>"'(]+@[^\s<>"')]+/.exec(name)?.[0] ?? "");
  const key = nameKey(name);
  const named = isKnown(spelt, history) ? [{ address: spelt }] : (key && directoryOf(history).byName.get(key)) || [];
  if (!named[0] || named.some((each) => sameOrganisation(each.address, address))) return undefined;
  const whose = history.own.has(named[0].address)
    ? "your own name"
    : `the name of your contact ${shown(named[0].address)}`;
  return `It bears ${whose}, but comes from ${shown(address)}.`;
}

function divertedReply(message: Envelope, sender: string, history: History, suspect: boolean): string | undefined {
  const recipients = [...message.to, ...message.cc].map(({ address }) => addressKey(address));
  const elsewhere = message.replyTo
    .map(({ name, address }) => ({ name, address: addressKey(address) }))
    .find(
      ({ address }) =>
        address !== sender &&
        !isKnown(address, history) &&
        !recipients.includes(address) &&
        !sameOrganisation(address, sender),
    );
  if (!elsewhere) return undefined;
  // A web form writes from the user's own domain, and its Reply-To is the visitor.
  const inHouse = [...history.own].some((own) => own === sender || sameOrganisation(own, sender));
  const sameName = nameKey(elsewhere.name) !== "" && nameKey(elsewhere.name) === nameKey(message.from?.name ?? "");
  const domain = organisationOf(sender);
  const trusted =
    history.contacts.has(sender) ||
    (inHouse ? sameName : directoryOf(history).byDomain.has(domain) && !isPublicDomain(domain));
  const disguised = resemblance(shapeOf(organisationOf(elsewhere.address)), shapeOf(domain)) === "certain";
  const toFreeMail =
    !inHouse && !isPublicDomain(domain) && isPublicDomain(organisationOf(elsewhere.address)) && sameName;
  if (!suspect && !trusted && !disguised && !toFreeMail) return undefined;
  return `${REPLIES_ELSEWHERE} ${shown(elsewhere.address)}, not to the sender's address.`;
}

function newInThread(
  message: Envelope,
  sender: string,
  history: History,
  participants: Participants,
): string | undefined {
  if (message.inReplyTo === null && message.references.length === 0) return undefined;
  const earlier = participants();
  if (!earlier?.length) return undefined;
  if ([...earlier, ...history.own].some((each) => each === sender || sameOrganisation(each, sender))) return undefined;
  return `${shown(sender)} is new to you, and had no part in the conversation that it answers.`;
}

export interface Authenticity {
  /** Reasons to doubt that a message is from whom it seems to be, as sentences. */
  cautions: string[];
  /** One of them is a failed check or a look-alike domain, which an honest sender seldom has. */
  forged: boolean;
}

export const REPLIES_ELSEWHERE = "Replies go to";
export const NO_CAUTIONS: Authenticity = { cautions: [], forged: false };

export function authenticityOf(
  message: Envelope,
  kind: Kind,
  history: History,
  participants: Participants,
): Authenticity {
  if (!message.from?.address.includes("@") || kind === "bounce") return NO_CAUTIONS;
  const from = { name: message.from.name, address: addressKey(message.from.address) };
  const stranger = !isKnown(from.address, history);
  // A list rewrites what it passes on, which breaks signatures, and services write in their users' names.
  const relayed = message.bulk && kind !== "newsletter" && kind !== "notice";
  const personal = (kind === "person" || kind === "invitation") && !message.bulk && !isMachine(from.address);
  const failed = !relayed && failedAuthentication(message, from.address, history);
  const domain = lookAlikeDomain(from, history);
  const lookAlike = domain || (stranger && personal && borrowedName(from, history));
  const suspect = Boolean(failed || lookAlike);
  const cautions = [
    failed,
    lookAlike,
    (personal || suspect) && divertedReply(message, from.address, history, suspect),
    personal && stranger && newInThread(message, from.address, history, participants),
  ].filter((caution) => typeof caution === "string");
  return { cautions, forged: Boolean(failed || domain) };
}
