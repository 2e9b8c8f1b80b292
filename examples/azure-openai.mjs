// Azure OpenAI. Run with AZURE_OPENAI_ENDPOINT and AZURE_OPENAI_API_KEY set, then: npx toolsight report
import { AzureOpenAI } from "openai";
import { createToolsight } from "toolsight";
import { question, tools } from "./tools.mjs";

const sight = createToolsight({ agent: "support" });
const client = sight.wrap(new AzureOpenAI({ apiVersion: "2025-04-01-preview" }));

const deferred = tools.map(({ schema, ...tool }) => ({
  type: "function",
  ...tool,
  parameters: schema,
  defer_loading: true,
}));
const response = await client.responses.create({
  model: "gpt-5.4", // the name of your deployment
  tools: [{ type: "tool_search" }, ...deferred],
  input: question,
});

await sight.correct(response.id, { expected: ["calendar_create_event"] });
await sight.close();
