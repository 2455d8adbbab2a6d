import type { Action } from "../actions/action.ts";
import { APPLE_MAIL_MCP } from "./apple-mail-mcp.ts";
import { LOCAL_MCP } from "./local-mcp.ts";
import { MCP_EMAIL_SERVER } from "./mcp-email-server/tools.ts";

/** Other servers' tool names, each a thin mapping onto one of ours. */
export const OTHER_NAMES: Action[] = [...MCP_EMAIL_SERVER, ...LOCAL_MCP, ...APPLE_MAIL_MCP];
