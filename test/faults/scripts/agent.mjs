// An agent in a process of its own, which does what its parent asks. A model call that fails ends it with an error.
import { setTimeout as sleep } from "node:timers/promises";
import Anthropic from "@anthropic-ai/sdk";
import { createToolsight } from "toolsight";

const { provider, clockAhead, labels, ...options } = JSON.parse(process.argv[2]);
const { now } = Date;
if (clockAhead) Date.now = () => now() + clockAhead;

const told = { calls: 0, labelled: [], warnings: [] };
const sight = createToolsight({ ...options, onWarning: (message) => told.warnings.push(message) });
const client = sight.wrap(new Anthropic({ apiKey: "sk-test", baseURL: provider, maxRetries: 0 }));
const tools = ["get_weather", `tool_of_${process.pid}`].map((name) => ({ name, input_schema: { type: "object" } }));
let labelling;
let traffic;
let running = false;

async function ask(messages) {
  const reply = await client.messages.create({ model: "test-model", max_tokens: 100, tools, messages });
  if (reply.stop_reason !== "tool_use") throw new Error("the reply was changed");
  told.calls++;
  return reply;
}

async function turn() {
  const opening = { role: "user", content: "Where is it sunny?" };
  const { id, content } = await ask([opening]);
  const result = { type: "tool_result", tool_use_id: content.at(-1).id, content: "ok" };
  await ask([opening, { role: "assistant", content }, { role: "user", content: [result] }]);
  // One at a time, and beside the traffic. Each also sends what waits, so that a fault meets many requests.
  if (!labels || labelling) return;
  labelling = sight
    .confirm(id)
    .then(
      () => told.labelled.push(id),
      () => undefined,
    )
    .finally(() => (labelling = undefined));
}

const COMMANDS = {
  start() {
    running = true;
    traffic = (async () => {
      // oxlint-disable-next-line no-unmodified-loop-condition -- stop() changes it
      while (running) await turn().then(() => sleep(50));
    })();
  },
  async stop() {
    running = false;
    await traffic;
    await labelling;
  },
  async turns(count) {
    for (let index = 0; index < count; index++) await turn();
  },
  flush: sight.flush,
  close: sight.close,
  told: () => told,
  metrics: sight.metrics,
};

process.on("message", async ({ id, name, argument }) => process.send({ id, value: await COMMANDS[name](argument) }));
