import { dovecotWorld } from "../worlds/dovecot.ts";
import { contract } from "./suite.ts";

contract("Dovecot", dovecotWorld);
contract("Dovecot with plain IMAP4rev1 only, under INBOX.", () =>
  dovecotWorld({ capabilities: "IMAP4rev1 NAMESPACE", prefix: "INBOX.", attributes: [] }),
);
