// Bedrock Converse, by the AWS SDK. Run with AWS credentials, then: npx toolsight report
// Converse has no search of its own: see pre-filter.mjs and gateway.mjs for two ways to add one.
import { BedrockRuntimeClient, ConverseCommand } from "@aws-sdk/client-bedrock-runtime";
import { createToolsight } from "toolsight";
import { question, tools } from "./tools.mjs";

const sight = createToolsight({ agent: "support" });
const client = sight.wrap(new BedrockRuntimeClient({ region: "us-east-1" }));

const specs = tools.map(({ name, description, schema }) => ({ name, description, inputSchema: { json: schema } }));
const reply = await client.send(
  new ConverseCommand({
    modelId: "us.amazon.nova-pro-v1:0",
    toolConfig: { tools: specs.map((toolSpec) => ({ toolSpec })) },
    messages: [{ role: "user", content: [{ text: question }] }],
  }),
);

await sight.correct(reply.$metadata.requestId, { expected: ["calendar_create_event"] });
await sight.close();
