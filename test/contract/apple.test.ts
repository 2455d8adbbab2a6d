import { appleWorld } from "../worlds/apple.ts";
import { contract } from "./suite.ts";

contract("the Apple Mail simulator", appleWorld);
contract("the Apple Mail simulator with Gmail's labels", () => appleWorld({ profile: "gmail" }));
