// The Vercel AI SDK, with the provider's search. Run with ANTHROPIC_API_KEY set, then: npx toolsight report
import { createAnthropic } from "@ai-sdk/anthropic";
import { generateText, isStepCount, jsonSchema, tool } from "ai";
import { createToolsight } from "toolsight";
import { question, tools } from "./tools.mjs";

const sight = createToolsight({ agent: "support" });
const anthropic = createAnthropic({ fetch: sight.fetch() }); // the same for createOpenAI()

const providerOptions = { anthropic: { deferLoading: true } };
const deferred = tools.map(({ name, description, schema }) => [
  name,
  tool({ description, inputSchema: jsonSchema(schema), providerOptions, execute: () => "Done." }),
]);
const result = await generateText({
  model: anthropic("claude-sonnet-4-5"),
  tools: { search: anthropic.tools.toolSearchBm25_20251119(), ...Object.fromEntries(deferred) },
  stopWhen: isStepCount(5),
  prompt: question,
});

await sight.correct(result.response.id, { expected: ["calendar_create_event"] });
await sight.close();
