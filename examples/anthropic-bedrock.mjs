// Claude on Amazon Bedrock. Run with AWS credentials, then: npx toolsight report
import { AnthropicBedrock } from "@anthropic-ai/bedrock-sdk";
import { createToolsight } from "toolsight";
import { claudeTools, question } from "./tools.mjs";

const sight = createToolsight({ agent: "support" });
const client = sight.wrap(new AnthropicBedrock({ awsRegion: "us-east-1" }));

const message = await client.messages.create({
  model: "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
  max_tokens: 1024,
  tools: claudeTools,
  messages: [{ role: "user", content: question }],
});

await sight.correct(message.id, { expected: ["calendar_create_event"] });
await sight.close();
