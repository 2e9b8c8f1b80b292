// Claude on Vertex AI. Run with Google credentials and ANTHROPIC_VERTEX_PROJECT_ID set, then: npx toolsight report
import { AnthropicVertex } from "@anthropic-ai/vertex-sdk";
import { createToolsight } from "toolsight";
import { claudeTools, question } from "./tools.mjs";

const sight = createToolsight({ agent: "support" });
const client = sight.wrap(new AnthropicVertex({ region: "global" }));

const message = await client.messages.create({
  model: "claude-sonnet-4-5@20250929",
  max_tokens: 1024,
  tools: claudeTools,
  messages: [{ role: "user", content: question }],
});

await sight.correct(message.id, { expected: ["calendar_create_event"] });
await sight.close();
