// The app's tools. They are named as Claude Code names tools and its search, so that one script suits every client.

const NO_ARGUMENTS = { type: "object", properties: {}, additionalProperties: false };
const define = (server, name, description) => ({ name: `mcp__${server}__${name}`, description, schema: NO_ARGUMENTS });

export const FORECAST = define("weather", "get_forecast", "Tells what the sky will do.");
export const EVENT = define("calendar", "create_event", "Puts a meeting in the diary.");
export const REMINDER = define("tasks", "add_reminder", "Nudges at a given time.");
export const SEND = define("mail", "send_message", "Mails someone now.");
export const DRAFT = define("mail", "draft_message", "Writes a mail for later.");
export const DELETE = define("files", "delete_document", "Removes a file for good.");
export const ARCHIVE = define("files", "archive_document", "Puts a file out of sight.");
export const INVOICE = define("billing", "find_invoice", "Looks up a bill.");
export const TOOLS = [FORECAST, EVENT, REMINDER, SEND, DRAFT, DELETE, ARCHIVE, INVOICE];

export const SEARCH = {
  name: "ToolSearch",
  description: "Finds tools by keywords.",
  schema: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
};

export const namesOf = (tools) => tools.map(({ name }) => name);

/** Ranks by the words of the query that a name holds. */
function rank(query) {
  const score = ({ name }) => query.split(" ").filter((word) => name.split("_").includes(word)).length;
  return TOOLS.filter(score).toSorted((a, b) => score(b) - score(a));
}

/** What an app sends and runs. With its own search, it sends a tool from the moment that a search has found it. */
export function toolbox(hosted = false) {
  const found = new Set();
  return {
    offered: () => (hosted ? TOOLS.map((tool) => ({ ...tool, deferred: true })) : [SEARCH, ...found]),
    run({ name, input }) {
      if (name !== SEARCH.name) return { done: true };
      const results = rank(input.query);
      for (const tool of results) found.add(tool);
      return { tools: results.map((tool) => ({ name: tool.name, description: tool.description })) };
    },
  };
}

/** The model's moves in one turn: its searches, then its call, then its answer. */
export function movesOf({ queries = [], call, answer = "Done." }, hosted = false) {
  const acts = [...(call ? [{ calls: [{ name: call.name, input: {} }] }] : []), { text: answer }];
  if (!hosted) return [...queries.map((query) => ({ calls: [{ name: SEARCH.name, input: { query } }] })), ...acts];
  return acts.with(0, { ...acts[0], searches: queries.map((query) => ({ query, found: rank(query) })) });
}
