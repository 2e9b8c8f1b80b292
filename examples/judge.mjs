// Run with ANTHROPIC_API_KEY set, beside a store that was recorded with captureText on.
import Anthropic from "@anthropic-ai/sdk";
import { createToolsight } from "toolsight";

const sight = createToolsight({ captureText: true }); // keeps the judge's reasons too

const run = await sight.judge({
  client: new Anthropic(), // or new OpenAI(), or async (prompt) => text
  model: "claude-sonnet-4-5",
  budget: { turns: 50, tokens: 500_000 },
});
console.log(run.message);

const { hits, total } = (await sight.report()).agreement.judge.whenWrong;
console.log(`It found the same fault in ${hits} of ${total} turns that reviewers found wrong.`);

await sight.close();
