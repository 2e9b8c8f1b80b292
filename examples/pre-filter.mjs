// The app picks the tools before it calls the model. Run with OPENAI_API_KEY set, then: npx toolsight report
import OpenAI from "openai";
import { createToolsight } from "toolsight";
import { findTools, question, tools } from "./tools.mjs";

const sight = createToolsight({ agent: "support", catalogue: tools });
const client = sight.wrap(new OpenAI());

const completion = await sight.context({}, () => {
  const picked = findTools(question);
  sight.recordSearch({ query: question, results: picked });
  return client.chat.completions.create({
    model: "gpt-5.4",
    tools: picked.map(({ schema, ...tool }) => ({ type: "function", function: { ...tool, parameters: schema } })),
    messages: [{ role: "user", content: question }],
  });
});

await sight.correct(completion.id, { expected: ["calendar_create_event"] });
await sight.close();
