// A simulated Claude Code session with one of each thing that its readers follow, as the SDK yields it and as it is saved.

const [CREATE, SEND] = ["mcp__cal__create_event", "mcp__mail__send"];
const usage = { input_tokens: 4, cache_read_input_tokens: 300, output_tokens: 80 };
const user = (content, more = {}) => ({ type: "user", message: { role: "user", content }, ...more });
const reply = (name, block, more = {}) => ({
  type: "assistant",
  message: { id: `msg_01SIMULATED${name}#`, model: "claude-sonnet-4-5", role: "assistant", content: [block], usage },
  ...more,
});
const say = (text, more = {}) => reply(text, { type: "text", text }, more);
const system = (subtype, more = {}) => ({ type: "system", subtype, ...more });

function call(key, name, input, content, details = {}, more = {}) {
  const id = `toolu_01SIMULATED${key}#`;
  const results = { tool_use_result: details, toolUseResult: details, ...more };
  return [
    reply(key, { type: "tool_use", id, name, input }, more),
    user([{ type: "tool_result", tool_use_id: id, content }], results),
  ];
}

const find = (key, query, name, more = {}) =>
  call(
    key,
    "ToolSearch",
    { query },
    [{ type: "tool_reference", tool_name: name }],
    { matches: [name], total_deferred_tools: 2 },
    more,
  );

const tool_use_id = "toolu_01SIMULATEDagent#";
const subagent = { parent_tool_use_id: tool_use_id, isSidechain: true, agentId: "agent#" };
const [delegated, answered] = call("agent", "Agent", { prompt: "Mail it" }, "Sent.", { agentId: "agent#" });
const preserved = { uuids: ["line-3-#"] };

export const SESSION = [
  system("init", {
    model: "claude-sonnet-4-5",
    tools: ["ToolSearch", "Agent", CREATE, SEND],
    mcp_servers: [{ name: "cal", status: "connected" }],
  }),
  user("Book it"),
  { type: "attachment", attachment: { type: "deferred_tools_delta", addedNames: [CREATE, SEND], removedNames: [] } },
  ...find("a", "calendar", CREATE),
  system("api_retry", { error_status: 529 }),
  system("api_error", { error: { status: 529 } }),
  ...call("b", CREATE, { title: "Lunch" }, "done"),
  say("Booked"),
  { type: "stream_event", event: { type: "message_delta", usage } },
  { type: "result", subtype: "success", usage },
  system("compact_boundary", {
    compact_metadata: { preserved_messages: preserved },
    compactMetadata: { preservedMessages: preserved },
  }),
  user(`<system-reminder>Be brief.</system-reminder>No, use ${SEND} instead.`),
  delegated,
  system("task_started", { tool_use_id, task_id: "task#", task_type: "local_agent", is_backgrounded: false }),
  user("Mail it", subagent),
  ...find("c", `select:${SEND}`, SEND, subagent),
  ...call("d", SEND, {}, "done", {}, subagent),
  system("task_notification", { tool_use_id, task_id: "task#", status: "completed" }),
  answered,
  say("Sent"),
  { type: "result", subtype: "success", usage },
].map((line, index) => ({
  ...line,
  uuid: `line-${index}-#`,
  parentUuid: index > 0 ? `line-${index - 1}-#` : null,
  session_id: "session-#",
  sessionId: "session-#",
  timestamp: new Date(Date.UTC(2026, 2, 1, 12, 0, index)).toISOString(),
}));
