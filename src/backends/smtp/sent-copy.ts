/** Submission servers that put a copy of each message in the account's Sent mailbox themselves, whatever its settings. */
const FILE_THEIR_OWN = [
  /^smtp\.(gmail|googlemail)\.com$/,
  /^(smtp-mail\.outlook|smtp\.office365|outlook\.office365)\.com$/,
];

export function filesOwnSentCopy(host: string): boolean {
  const name = host.toLowerCase().replace(/\.$/, "");
  return FILE_THEIR_OWN.some((pattern) => pattern.test(name));
}
