import { gmailWorld } from "../worlds/gmail.ts";
import { contract } from "./suite.ts";

contract("the Gmail simulator", gmailWorld);
