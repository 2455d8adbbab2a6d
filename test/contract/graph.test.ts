import { graphWorld } from "../worlds/graph.ts";
import { contract } from "./suite.ts";

contract("Microsoft 365", () => graphWorld());
