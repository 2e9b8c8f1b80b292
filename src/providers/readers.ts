import { anthropicMessages } from "./anthropic.js";
import { bedrockInvoke, vertexRawPredict } from "./anthropic-hosts.js";
import { bedrockConverse } from "./bedrock-converse.js";
import { geminiGenerate } from "./gemini.js";
import { geminiInteractions } from "./gemini-interactions.js";
import { nameOf } from "./identity.js";
import { openaiChat } from "./openai-chat.js";
import { openaiResponses } from "./openai-responses.js";
import type { Endpoint, Reader } from "./reader.js";

const READERS: Reader[] = [
  anthropicMessages,
  openaiResponses,
  openaiChat,
  bedrockInvoke,
  vertexRawPredict,
  bedrockConverse,
  geminiGenerate,
  geminiInteractions,
];

export interface Route {
  reader: Reader;
  endpoint: Endpoint;
  model?: string;
}

export function routeOfApi(api: string): Route | undefined {
  const reader = READERS.find((each) => each.api === api);
  return reader && { reader, endpoint: "call" };
}

/** Goes by the path alone, since gateways and clouds serve the same formats from any host. */
export function routeOf(method: string, url: string): Route | undefined {
  const path = url.split(/[?#]/, 1)[0]?.replace(/\/$/, "") ?? "";
  for (const reader of READERS) {
    const endpoint = reader.endpoint(method.toUpperCase(), path);
    if (endpoint) return { reader, endpoint, model: nameOf(reader.modelIn?.(path)) };
  }
  return undefined;
}
