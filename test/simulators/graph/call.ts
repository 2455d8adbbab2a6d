import { randomUUID } from "node:crypto";
import type { Mailbox } from "./mailbox.ts";
import type { Switches } from "./switches.ts";

/** One request to a mailbox, whether it came alone or in a batch. */
export interface Call {
  method: string;
  /** Within the mailbox, still percent-encoded. */
  path: string;
  query: URLSearchParams;
  headers: Record<string, string>;
  json?;
  text?: string;
  mailbox: Mailbox;
  shared: boolean;
  /** The mailbox's own URL, for links. */
  base: string;
  immutableIds: boolean;
  is(name: keyof Switches): boolean;
  /** Records a value that claims to be of this type of @microsoft/microsoft-graph-types. */
  typed<T>(type: string, value: T): T;
}

export interface Reply {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

export type Route = [pattern: RegExp, handle: (call: Call, ...ids: string[]) => Reply | Promise<Reply>];

export class GraphError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message = code,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }

  get reply(): Reply {
    const innerError = { "request-id": randomUUID(), date: new Date().toISOString() };
    const error = { code: this.code, message: this.message, innerError };
    return { status: this.status, headers: this.headers, body: { error } };
  }
}

export const notFound = () =>
  new GraphError(404, "ErrorItemNotFound", "The specified object was not found in the store.");

export const opaque = (state: unknown) => Buffer.from(JSON.stringify(state)).toString("base64url");
export const stateIn = (token: string) => JSON.parse(Buffer.from(token, "base64url").toString());

export function pageSize(call: Call, asked: string | number | null | undefined): number {
  if (Number(asked) > 1000)
    throw new GraphError(400, "BadRequest", "The limit of '1000' for Top query has been exceeded.");
  return Number(asked ?? 10) > 10 && !call.is("honoursPageSize") ? 10 : Number(asked ?? 10);
}

/** One page by position, as Graph does it: what moves between two pages is skipped or repeated. */
export function paged<T>(call: Call, items: T[], shape: (item: T) => unknown): Reply {
  const { query } = call;
  const start = query.has("$skiptoken") ? stateIn(query.get("$skiptoken")).start : 0;
  const end = start + pageSize(call, query.get("$top"));
  const next = new URLSearchParams(query);
  next.set("$skiptoken", opaque({ start: end }));
  const body = {
    ...(query.get("$count") === "true" && call.is("counts") && { "@odata.count": items.length }),
    value: items.slice(start, end).map(shape),
    ...(end < items.length && { "@odata.nextLink": `${call.base}${call.path}?${next}` }),
  };
  return { status: 200, body };
}

/** `id` and annotations always come. An unknown name is refused, as Graph does. */
export function selected<T extends object>(whole: T, select: string | null | undefined): Partial<T> {
  if (!select) return whole;
  const names = select.split(",");
  const unknown = names.find((name) => !(name in whole));
  if (unknown) throw new GraphError(400, "RequestBroker--ParseUri", `Could not find a property named '${unknown}'.`);
  const kept = Object.entries(whole).filter(([name]) => name === "id" || name[0] === "@" || names.includes(name));
  return Object.fromEntries(kept) as Partial<T>;
}
