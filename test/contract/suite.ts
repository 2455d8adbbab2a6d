import { afterAll, beforeAll, describe } from "vitest";
import type { World } from "../support/world.ts";
import { changing } from "./changing.ts";
import { composing } from "./composing.ts";
import { following } from "./following.ts";
import { reading } from "./reading.ts";
import { Stage } from "./stage.ts";
import { tools } from "./tools.ts";

/**
 * What every back end and transport promises, checked against what the provider itself holds.
 * The tests share one account, so each makes its own mailboxes or names its own messages.
 */
export function contract(name: string, makeWorld: () => Promise<World>): void {
  describe(`the back-end contract on ${name}`, () => {
    const stage = new Stage();
    beforeAll(async () => stage.open(await makeWorld()));
    afterAll(() => stage.world?.stop());

    describe("reading", () => reading(stage));
    describe("following changes", () => following(stage));
    describe("changing", () => changing(stage));
    describe("saving and sending", () => composing(stage));
  });
  describe(`the tools on ${name}, with the index`, () => tools(makeWorld, "full"));
  describe(`the tools on ${name}, without an index`, () => tools(makeWorld, "off"));
}
