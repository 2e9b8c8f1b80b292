import Anthropic from "@anthropic-ai/sdk";
import { createToolsight } from "toolsight";

async function main([baseURL, store]) {
  const globals = Object.keys(globalThis);
  const plain = new Anthropic({ apiKey: "none", baseURL });
  const warnings = [];
  const sight = createToolsight({ store, onWarning: (warning) => warnings.push(warning) });
  // A scrape while the store is still loading.
  await sight.metrics();
  const messages = [{ role: "user", content: "Where is it sunny?" }];
  const request = { model: "test-model", max_tokens: 100, messages };
  const message = await sight.wrap(plain).messages.stream(request).finalMessage();
  const { status } = await sight.confirm(message.id);
  const [{ turns }, metrics] = [await sight.report(), await sight.metrics()];
  await sight.close();
  const newGlobals = Object.keys(globalThis).filter((name) => !globals.includes(name) && !name.startsWith("__zod"));
  console.log(JSON.stringify({ status, turns, metrics, warnings, newGlobals }));
}

void main(process.argv.slice(2));
