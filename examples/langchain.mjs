// LangChain. Run with ANTHROPIC_API_KEY set, then: npx toolsight report
import { ChatAnthropic } from "@langchain/anthropic";
import { createToolsight } from "toolsight";
import { claudeTools, question } from "./tools.mjs";

const sight = createToolsight({ agent: "support" });
// For OpenAI: new ChatOpenAI({ model, configuration: { fetch: sight.fetch() } })
const model = new ChatAnthropic({ model: "claude-sonnet-4-5", clientOptions: { fetch: sight.fetch() } });

const message = await model.bindTools(claudeTools).invoke(question);

await sight.correct(message.id, { expected: ["calendar_create_event"] });
await sight.close();
