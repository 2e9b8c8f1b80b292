const { OpenAI } = require("openai");
const { createToolsight } = require("toolsight");

async function main([url, store]) {
  const sight = createToolsight({ store });
  const client = sight.wrap(new OpenAI({ apiKey: "none", baseURL: `${url}/v1` }));
  await client.responses.create({ model: "test-model", input: "Where is it sunny?" });
  console.log((await sight.report()).turns);
}

void main(process.argv.slice(2));
