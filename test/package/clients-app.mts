// Only type-checked: wrap() gives back each client's own type, and fetch() fits each client's option.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { AnthropicBedrock } from "@anthropic-ai/bedrock-sdk";
import { query } from "@anthropic-ai/claude-agent-sdk";
import Anthropic from "@anthropic-ai/sdk";
import { AnthropicVertex } from "@anthropic-ai/vertex-sdk";
import { BedrockRuntime, BedrockRuntimeClient } from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import { ChatAnthropic } from "@langchain/anthropic";
import { ChatOpenAI } from "@langchain/openai";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import OpenAI, { AzureOpenAI } from "openai";
import { createToolsight } from "toolsight";
import { expectTypeOf } from "vitest";

const sight = createToolsight();

expectTypeOf(sight.wrap(new Anthropic())).toEqualTypeOf<Anthropic>();
expectTypeOf(sight.wrap(new AnthropicBedrock())).toEqualTypeOf<AnthropicBedrock>();
expectTypeOf(sight.wrap(new AnthropicVertex())).toEqualTypeOf<AnthropicVertex>();
expectTypeOf(sight.wrap(new OpenAI())).toEqualTypeOf<OpenAI>();
expectTypeOf(sight.wrap(new AzureOpenAI())).toEqualTypeOf<AzureOpenAI>();
expectTypeOf(sight.wrap(new BedrockRuntimeClient())).toEqualTypeOf<BedrockRuntimeClient>();
expectTypeOf(sight.wrap(new BedrockRuntime())).toEqualTypeOf<BedrockRuntime>();
expectTypeOf(sight.wrap(new Client({ name: "app", version: "1" }))).toEqualTypeOf<Client>();
expectTypeOf(sight.wrap(query)).toEqualTypeOf<typeof query>();

export const byFetch = [
  createAnthropic({ fetch: sight.fetch() }),
  createOpenAI({ fetch: sight.fetch() }),
  new AnthropicBedrock({ fetch: sight.fetch() }),
  new AnthropicVertex({ fetch: sight.fetch() }),
  new GoogleGenAI({ httpOptions: { fetch: sight.fetch() } }),
  new ChatAnthropic({ clientOptions: { fetch: sight.fetch() } }),
  new ChatOpenAI({ configuration: { fetch: sight.fetch() } }),
];
