// The Vercel AI SDK, with its own search. Run with OPENAI_API_KEY set, then: npx toolsight report
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, isStepCount, jsonSchema, tool, toolSearch } from "ai";
import { createToolsight } from "toolsight";
import { question, tools } from "./tools.mjs";

// A tool that no search has found is never sent, so only the app can say that it exists.
const sight = createToolsight({ agent: "support", catalogue: tools });
const openai = createOpenAI({ fetch: sight.fetch() });

const deferred = tools.map(({ name, description, schema }) => [
  name,
  tool({ description, inputSchema: jsonSchema(schema), deferLoading: true, execute: () => "Done." }),
]);
const result = await generateText({
  model: openai("gpt-5.4"),
  tools: { search: toolSearch(), ...Object.fromEntries(deferred) },
  stopWhen: isStepCount(5),
  prompt: question,
});

await sight.correct(result.response.id, { expected: ["calendar_create_event"] });
await sight.close();
