// One of several processes on one store. It records every fourth exchange, so each turn is split between processes.
import { createToolsight } from "toolsight";

const [store, share, turns] = process.argv.slice(2);
const sight = createToolsight({ store });
const tools = [
  { type: "tool_search_tool_bm25", name: "tool_search_tool_bm25" },
  { name: "send", defer_loading: true },
];
const id = (prefix, number) => `${prefix}_${String(number).padStart(12, "0")}`;
const play = async (messages, reply) => {
  const body = JSON.stringify({ model: "m", tools, messages });
  await (
    await sight.fetch(async () => Response.json(reply))("http://127.0.0.1/v1/messages", { method: "POST", body })
  ).text();
};

for (let turn = 0; turn < Number(turns); turn++) {
  const opening = [{ role: "user", content: "Send it." }];
  const call = { type: "tool_use", id: id("toolu", turn), name: "send", input: {} };
  const found = {
    type: "tool_search_tool_search_result",
    tool_references: [{ type: "tool_reference", tool_name: "send" }],
  };
  const content = [
    { type: "server_tool_use", id: id("srvtoolu", turn), name: "tool_search_tool_bm25", input: { query: "send" } },
    { type: "tool_search_tool_result", tool_use_id: id("srvtoolu", turn), content: found },
    call,
  ];
  const answered = [
    ...opening,
    { role: "assistant", content },
    { role: "user", content: [{ type: "tool_result", tool_use_id: call.id }] },
  ];
  const part = (turn + Number(share)) % 4;
  if (part === 0 || part === 1) await play(opening, { id: id("msg_a", turn), content });
  if (part === 2) await play(answered, { id: id("msg_b", turn), content: [] });
  if (part === 3) await sight.confirm(id("msg_b", turn));
}
console.log(await sight.metrics());
await sight.close();
