// The tools that the examples share.

const text = (name) => ({ type: "object", properties: { [name]: { type: "string" } } });

export const tools = [
  { name: "calendar_create_event", description: "Create a calendar event for a meeting.", schema: text("title") },
  { name: "reminders_create", description: "Set a reminder for a meeting or a task.", schema: text("title") },
  { name: "mail_send", description: "Send an e-mail.", schema: text("to") },
];

export const question = "Set up a meeting on Friday at ten.";

/** Stands in for your own search: the tools whose description holds a word of the query. */
export function findTools(query) {
  const words = query.toLowerCase().match(/\w{4,}/g) ?? [];
  return tools.filter(({ description }) => words.some((word) => description.toLowerCase().includes(word)));
}

/** For Claude, on any host: its own search, and every tool deferred. */
export const claudeTools = [
  { type: "tool_search_tool_regex_20251119", name: "tool_search_tool_regex" },
  ...tools.map(({ name, description, schema }) => ({ name, description, input_schema: schema, defer_loading: true })),
];
