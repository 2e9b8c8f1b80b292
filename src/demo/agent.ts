import Anthropic from "@anthropic-ai/sdk";
import type { ContentBlock, MessageParam, Tool } from "@anthropic-ai/sdk/resources/messages";
import type { Toolsight } from "../api/toolsight.js";
import { SEARCH_TOOL } from "./wire.js";

const SYSTEM = "You are an office assistant. Search for a tool when a request needs one.";

export interface Question {
  text: string;
  user: string;
  tools: readonly Tool[];
  stream?: boolean;
}

/** What the agent did, read from the SDK's responses and not from toolsight. */
export interface Answer {
  /** The id of the last response, which is all that a correction needs. */
  id: string;
  retrieved: string[];
  called: string[];
}

/** An ordinary tool loop. Its one line of toolsight is `sight.wrap()`. */
export class Agent {
  readonly #client: Anthropic;

  constructor(sight: Toolsight, baseURL: string) {
    this.#client = withoutAnthropicVariables(() => sight.wrap(new Anthropic({ baseURL, apiKey: "simulated" })));
  }

  async ask({ text, user, tools, stream = false }: Question): Promise<Answer> {
    const messages: MessageParam[] = [{ role: "user", content: text }];
    const request = {
      model: "simulated-model",
      max_tokens: 1024,
      system: SYSTEM,
      tools: [SEARCH_TOOL, ...tools],
      metadata: { user_id: user },
      messages,
    };
    const retrieved: string[] = [];
    const called: string[] = [];
    for (;;) {
      const { id, content } = await (stream
        ? this.#client.messages.stream(request).finalMessage()
        : this.#client.messages.create(request));
      const calls = content.filter((block) => block.type === "tool_use");
      retrieved.push(...content.flatMap(toolsFound));
      called.push(...calls.map((call) => call.name));
      if (calls.length === 0) return { id, retrieved, called };
      messages.push(
        { role: "assistant", content },
        { role: "user", content: calls.map((call) => ({ type: "tool_result", tool_use_id: call.id, content: "OK" })) },
      );
    }
  }
}

function toolsFound(block: ContentBlock): string[] {
  if (block.type !== "tool_search_tool_result" || block.content.type !== "tool_search_tool_search_result") return [];
  return block.content.tool_references.map((reference) => reference.tool_name);
}

/** The SDK reads them when a client is made or copied, and no option turns off `ANTHROPIC_CUSTOM_HEADERS`. */
function withoutAnthropicVariables<T>(work: () => T): T {
  const hidden = Object.entries(process.env).filter(([name]) => /^ANTHROPIC_/i.test(name));
  for (const [name] of hidden) delete process.env[name];
  try {
    return work();
  } finally {
    Object.assign(process.env, Object.fromEntries(hidden));
  }
}
