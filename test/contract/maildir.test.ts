import { maildirWorld } from "../worlds/maildir.ts";
import { contract } from "./suite.ts";

contract("Maildir++", maildirWorld);
contract("mbsync's Maildir", () => maildirWorld({ layout: "verbatim" }));
contract("mbsync's legacy Maildir", () => maildirWorld({ layout: "legacy" }));
