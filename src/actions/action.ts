import type { z } from "zod";
import type { Failure } from "../failure.ts";
import type { Account, Profile } from "../messages/account.ts";
import type { Call } from "../messages/call.ts";
import { releaseMemory } from "../messages/memory.ts";
import { inScope, withOneAgeEach } from "../messages/offline/scope.ts";
import type { App } from "../services/app.ts";
import { ruleRequest } from "../services/later/rules.ts";
import type { Outbox } from "../services/outbox/outbox.ts";
import type { RuleDefinition } from "../store/state/rules.ts";
import { readArguments } from "./schema/arguments.ts";
import { jsonSchemaOf, type ObjectSchema } from "./schema/json-schema.ts";

export interface Context {
  profile: Profile;
  call: Call;
}

/** Only actions that declare `sends` get this, and it cannot approve. */
export interface SendingContext extends Context {
  outbox: Pick<Outbox, "send" | "request">;
}

/** Only actions that declare `automates` get this. It can ask for a rule, and neither send nor approve. */
export interface AutomatingContext extends Context {
  addRule(account: Account, rule: RuleDefinition): ReturnType<Outbox["request"]>;
}

export interface Annotations {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
}

const hints = (readOnlyHint: boolean, destructiveHint: boolean, idempotentHint: boolean, openWorldHint = false) => ({
  readOnlyHint,
  destructiveHint,
  idempotentHint,
  openWorldHint,
});

/** What a tool does to the world. Only sending reaches beyond the user's own accounts. */
const EFFECTS = {
  reads: hints(true, false, true),
  marks: hints(false, false, true),
  adds: hints(false, false, false),
  rearranges: hints(false, true, true),
  replaces: hints(false, true, false),
  automates: hints(false, true, false),
  sends: hints(false, true, false, true),
} satisfies Record<string, Annotations>;

/** A result with more than data: pictures to show, or a failure that still has an outcome to report. */
export class Result<Data = Record<string, unknown>> {
  constructor(
    readonly data: Data,
    readonly extra: { failure?: Failure; pictures?: { mimeType: string; content: Buffer }[] } = {},
  ) {}
}

interface Definition<Input extends z.ZodObject, Output extends z.ZodObject, Effect, Given> {
  name: string;
  title: string;
  /** When to use it and what it changes. Every byte is paid for in each conversation. */
  description: string;
  effect: Effect;
  input: Input;
  /** Values for required arguments that these others make needless. */
  implied?(given: Record<string, unknown>): Partial<z.input<Input>>;
  output: Output;
  /** Arguments for the reference page and `--help`. */
  example: z.input<Input>;
  run(args: z.output<Input>, context: Given): Promise<z.output<Output> | Result<z.output<Output>>>;
}

/** One declaration gives the MCP tool, the command and the reference page. */
export interface Action {
  name: string;
  title: string;
  description: string;
  annotations: Annotations;
  sends: boolean;
  automates?: boolean;
  example: Record<string, unknown>;
  readonly inputSchema: ObjectSchema;
  readonly outputSchema: ObjectSchema;
  output: z.ZodObject;
  /** Takes arguments as a model or a shell gave them. */
  run(given: unknown, context: Context | SendingContext): Promise<Result>;
}

type ContextOf<Effect> = Effect extends "sends"
  ? SendingContext
  : Effect extends "automates"
    ? AutomatingContext
    : Context;

export function defineAction<
  Input extends z.ZodObject,
  Output extends z.ZodObject,
  Effect extends keyof typeof EFFECTS,
>(definition: Definition<Input, Output, Effect, ContextOf<Effect>>): Action {
  const { name, title, description, effect, input, output, example } = definition;
  let inputSchema: ObjectSchema | undefined;
  let outputSchema: ObjectSchema | undefined;
  return {
    name,
    title,
    description,
    annotations: EFFECTS[effect],
    sends: effect === "sends",
    automates: effect === "automates",
    example,
    output,
    get inputSchema() {
      inputSchema ??= jsonSchemaOf(input, "input");
      return inputSchema;
    },
    get outputSchema() {
      outputSchema ??= jsonSchemaOf(output, "output");
      return outputSchema;
    },
    async run(given, context) {
      if (this.sends && !("outbox" in context)) throw new Error(`${name} sends, and was not given the outbox`);
      const args = readArguments(name, input, this.inputSchema, given, definition.implied);
      const result = await definition.run(args, context as ContextOf<Effect>);
      return result instanceof Result ? result : new Result(result);
    },
  };
}

export async function runAction(action: Action, given: unknown, app: App, call: Call = {}): Promise<Result> {
  const { profile, outbox } = app;
  const addRule: AutomatingContext["addRule"] = (account, rule) =>
    outbox.request(account, ruleRequest(account, rule), call);
  const context: Context | SendingContext = action.sends
    ? { profile, call, outbox: { send: outbox.send.bind(outbox), request: outbox.request.bind(outbox) } }
    : { profile, call, ...(action.automates && { addRule }) };
  const run = () => action.run(given, context).finally(() => releaseMemory(call));
  const { value: result, stale } = await inScope(action.annotations.readOnlyHint, run);
  const { data } = result;
  const notes = [...stale, ...(profile.config.broken ? [profile.config.broken.message] : [])];
  if (Array.isArray(data.warnings)) data.warnings = withOneAgeEach([...notes, ...data.warnings]);
  if (stale.length > 0 && data.complete === true) data.complete = false;
  return result;
}
