import { installAndBuild } from "./prepare-checkout.mjs";

installAndBuild();
// The tour needs the MCP client, which a fresh clone has only now.
await import("./demo-tour.mjs");
