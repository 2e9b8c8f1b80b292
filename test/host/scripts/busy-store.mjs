import { setImmediate as tick } from "node:timers/promises";
import { createToolsight } from "toolsight";

// Ends while the store's thread is in the middle of writing.
const [store, ending] = process.argv.slice(2);
const sight = createToolsight({ store });
const send = sight.fetch(async () => Response.json({ id: crypto.randomUUID(), content: [] }));
const call = async () => (await send("http://127.0.0.1/v1/messages", { method: "POST", body: "{}" })).text();
await sight.ready();
for (let count = 0; count < 1500; count++) {
  await call();
  await tick();
}
if (ending === "exit") process.exit();
if (ending === "throw") throw new Error("the app's own");
