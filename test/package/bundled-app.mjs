// Bundled against the installed package. It uses no client, so that none need be installed.
import { createToolsight } from "toolsight";

async function main(url) {
  const sight = createToolsight();
  const deferred = (name) => ({ name, input_schema: { type: "object" }, defer_loading: true });
  const body = JSON.stringify({
    model: "test-model",
    tools: [deferred("calendar_create_event"), deferred("reminders_create")],
    messages: [{ role: "user", content: "Set up a meeting." }],
  });
  const message = await (await sight.fetch()(`${url}/v1/messages`, { method: "POST", body })).json();
  const { status } = await sight.correct(message.id, { expected: ["calendar_create_event"] });
  const { items } = await sight.turns();
  await sight.close();
  console.log(JSON.stringify({ status, outcomes: items.map(({ outcome }) => outcome) }));
}

void main(process.argv[2]);
