// The model sees only search_tools and call_tool. Run with OPENAI_API_KEY set, then: npx toolsight report
import OpenAI from "openai";
import { createToolsight } from "toolsight";
import { findTools, question, tools } from "./tools.mjs";

const sight = createToolsight({ agent: "support", catalogue: tools });
const client = sight.wrap(new OpenAI());

const define = (name, description, properties, run) => ({
  type: "function",
  function: { name, description, parameters: { type: "object", properties }, parse: JSON.parse, function: run },
});
const runner = client.chat.completions.runTools({
  model: "gpt-5.4",
  tools: [
    define("search_tools", "Find tools by keywords.", { query: { type: "string" } }, ({ query }) => findTools(query)),
    define("call_tool", "Call a tool.", { name: { type: "string" }, arguments: { type: "object" } }, () => "Done."),
  ],
  messages: [{ role: "user", content: question }],
});
const completion = await runner.finalChatCompletion();

await sight.correct(completion.id, { expected: ["calendar_create_event"] }); // the tool inside call_tool
await sight.close();
