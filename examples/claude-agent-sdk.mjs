// The Claude Agent SDK, with its ToolSearch. Run with ANTHROPIC_API_KEY set, then: npx toolsight report
import * as sdk from "@anthropic-ai/claude-agent-sdk";
import { createToolsight } from "toolsight";
import { question, tools } from "./tools.mjs";

const sight = createToolsight({ agent: "support" });
const query = sight.wrap(sdk.query);

const done = async () => ({ content: [{ type: "text", text: "Done." }] });
const office = sdk.createSdkMcpServer({
  name: "office",
  tools: tools.map(({ name, description }) => sdk.tool(name, description, {}, done)),
});
const options = { mcpServers: { office }, tools: ["ToolSearch"], allowedTools: ["mcp__office"], settingSources: [] };

let replyId;
for await (const message of query({ prompt: question, options })) {
  if (message.type === "assistant") replyId = message.message.id;
}

await sight.correct(replyId, { expected: ["calendar_create_event"] });
await sight.close();
