// Run with ANTHROPIC_API_KEY set, then: npx toolsight report
import Anthropic from "@anthropic-ai/sdk";
import { createToolsight } from "toolsight";

const deferred = (name, description) => ({ name, description, input_schema: { type: "object" }, defer_loading: true });
const request = {
  model: "claude-sonnet-4-5",
  max_tokens: 1024,
  tools: [
    { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" },
    deferred("calendar_create_event", "Create a calendar event."),
    deferred("reminders_create", "Set a reminder for a meeting or a task."),
  ],
  messages: [{ role: "user", content: "Set up a meeting on Friday at ten." }],
};

const sight = createToolsight({ agent: "support" });
const client = sight.wrap(new Anthropic()); // or new OpenAI(); sight.fetch() for any other client

const message = await client.messages.create(request); // your call, unchanged
await sight.correct(message.id, { expected: ["calendar_create_event"] });

await sight.close(); // before the process ends
