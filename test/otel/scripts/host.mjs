// A host that leaves a search waiting for its result, and neither closes nor shuts down anything.
import { NodeSDK } from "@opentelemetry/sdk-node";
import { createToolsight } from "../../../dist/src/index.js";

const sight = createToolsight({ store: ":memory:", searchTools: ["find"] });
new NodeSDK({ autoDetectResources: false }).start();
const content = [{ type: "tool_use", id: "toolu_01ABCDEF2345", name: "find", input: {} }];
const reply = { id: "msg_01ABCDEF2345", type: "message", role: "assistant", content, stop_reason: "tool_use" };
const body = JSON.stringify({ messages: [{ role: "user", content: "Go." }], tools: [{ name: "find" }] });
await (
  await sight.fetch(async () => Response.json(reply))("http://127.0.0.1/v1/messages", { method: "POST", body })
).text();
console.log((await sight.turns()).items[0].pendingSearches.length);
