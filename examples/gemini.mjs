// Gemini. Run with GEMINI_API_KEY set, then: npx toolsight report
// generateContent has no search of its own: see pre-filter.mjs and gateway.mjs for two ways to add one.
import { GoogleGenAI } from "@google/genai";
import { createToolsight } from "toolsight";
import { question, tools } from "./tools.mjs";

const sight = createToolsight({ agent: "support" });
const ai = new GoogleGenAI({ httpOptions: { fetch: sight.fetch() } });

const functionDeclarations = tools.map(({ schema, ...tool }) => ({ ...tool, parametersJsonSchema: schema }));
const response = await ai.models.generateContent({
  model: "gemini-2.5-flash",
  config: { tools: [{ functionDeclarations }] },
  contents: question,
});

await sight.correct(response.responseId, { expected: ["calendar_create_event"] });
await sight.close();
