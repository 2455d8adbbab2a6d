import { icloudWorld } from "../worlds/icloud.ts";
import { contract } from "./suite.ts";

contract("the iCloud profile", icloudWorld);
