// The model writes a program that calls MCP tools. Run with OPENAI_API_KEY set, then: npx toolsight report
import { runInNewContext } from "node:vm";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import OpenAI from "openai";
import { createToolsight } from "toolsight";
import { findTools, question, tools } from "./tools.mjs";

const sight = createToolsight({ agent: "support", codeTools: ["execute_code"] });
const client = sight.wrap(new OpenAI());
const mcp = sight.wrap(new Client({ name: "support", version: "1.0.0" }), { server: "office" });

await mcp.connect(await startServer());
await mcp.listTools(); // toolsight takes the catalogue from this

// What a program can use. node:vm is no sandbox: outside an example, run a model's code in a real one.
const api = {
  callTool: (name, input) => mcp.callTool({ name, arguments: input }),
  search(query) {
    const results = findTools(query);
    sight.recordSearch({ query, results });
    return results;
  },
};
const executeCode = {
  name: "execute_code",
  description: "Run the body of an async JavaScript function. It can use search(query) and callTool(name, input).",
  parameters: { type: "object", properties: { code: { type: "string" } } },
  parse: JSON.parse,
  function: ({ code }) => runInNewContext(`(async () => { ${code} })()`, { ...api }),
};
const completion = await sight.context({}, () =>
  client.chat.completions
    .runTools({
      model: "gpt-5.4",
      tools: [{ type: "function", function: executeCode }],
      messages: [{ role: "user", content: question }],
    })
    .finalChatCompletion(),
);

await sight.correct(completion.id, { expected: ["calendar_create_event"] });
await Promise.all([sight.close(), mcp.close()]);

/** Stands in for your MCP server. */
async function startServer() {
  const server = new McpServer({ name: "office", version: "1.0.0" });
  for (const { name, description } of tools) {
    server.registerTool(name, { description }, () => ({ content: [{ type: "text", text: "Done." }] }));
  }
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  return near;
}
