import { type GetPromptResult, type Prompt, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";

interface PromptTemplate extends Prompt {
  text(args: Record<string, string>): string;
}

const which = { name: "message", description: "An email_id, or words that describe the message", required: true };
const locate = (message = "") =>
  `The message is: ${message}\nIf that is not an id, find it with search_emails, and ask me if several fit.`;

const JOBS: PromptTemplate[] = [
  {
    name: "triage",
    title: "What needs me today?",
    description: "Go through the inbox: what to answer, whom to chase, what to archive.",
    arguments: [{ name: "account", description: "One account; all of them by default" }],
    text: ({ account }) =>
      `Call get_overview${account ? ` for the account ${account}` : ""}. Tell me, most urgent first and one line each, what needs my reply or an action, open invitations and what I promised, then who has not answered me. Look through other for needs too. Name any cautions, and what is suspect. Read a thread only where its entry is not enough. End by proposing which groups of bulk mail to archive, and change nothing until I agree.`,
  },
  {
    name: "reply",
    title: "Reply to a message",
    description: "Write a reply in the thread, and show it before it is sent.",
    arguments: [which, { name: "intent", description: "What the reply should say" }],
    text: ({ message, intent }) =>
      `${locate(message)}\n\nRead its conversation with get_thread. Write a reply in its language and in my tone${intent ? ` that says: ${intent}` : ", asking me for anything you would have to guess"}\n\nPreview it with reply_email and show me the recipients and the text. Send it, or save it as a draft, only when I say so.`,
  },
  {
    name: "catch_up",
    title: "Catch up on a thread",
    description: "Sum up a conversation: decisions, open questions and what is asked of me.",
    arguments: [which],
    text: ({ message }) =>
      `${locate(message)}\n\nRead the whole conversation with get_thread, and any attachment that it turns on. Tell me what was decided, what is still open, any dates, and what is asked of me. Change nothing.`,
  },
];

export const PROMPTS: Prompt[] = JOBS.map(({ text, ...prompt }) => prompt);

export function getPrompt(name: string, args: Record<string, string> = {}): GetPromptResult {
  const job = JOBS.find((each) => each.name === name);
  if (!job) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no prompt "${name}"`);
  const missing = job.arguments?.find((argument) => argument.required && !args[argument.name]);
  if (missing) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `The prompt ${name} needs "${missing.name}"`);
  return {
    description: job.description,
    messages: [{ role: "user", content: { type: "text", text: job.text(args) } }],
  };
}
