import Anthropic from "@anthropic-ai/sdk";
import { createToolsight } from "toolsight";

const [baseURL, store, ending] = process.argv.slice(2);
const sight = createToolsight({ store });
const client = sight.wrap(new Anthropic({ apiKey: "none", baseURL }));
const messages = [{ role: "user", content: "Where is it sunny?" }];
const message = await client.messages.create({ model: "test-model", max_tokens: 100, messages });
if (ending === "flush" || ending === "close") await sight[ending]();
console.log(message.id);
if (ending === "exit") process.exit();
