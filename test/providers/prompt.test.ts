import { describe, expect, it } from "vitest";
import { anthropicMessages } from "../../src/providers/anthropic.js";
import { bedrockConverse } from "../../src/providers/bedrock-converse.js";
import { geminiGenerate } from "../../src/providers/gemini.js";
import { geminiInteractions } from "../../src/providers/gemini-interactions.js";
import { openaiChat } from "../../src/providers/openai-chat.js";
import { openaiResponses } from "../../src/providers/openai-responses.js";
import { promptHash } from "../../src/providers/prompt.js";

const text = "Be brief.";
const opening = [
  { role: "developer", content: [{ type: "text", text }] },
  { role: "user", content: "Hello" },
  { role: "system", content: "A later note." },
];

describe("the system prompt", () => {
  it.each([
    [anthropicMessages, { system: text }],
    [anthropicMessages, { system: [{ type: "text", text }] }],
    [bedrockConverse, { system: [{ text }] }],
    [geminiGenerate, { systemInstruction: { parts: [{ text }] } }],
    [geminiGenerate, { system_instruction: { parts: { text } } }],
    [geminiInteractions, { system_instruction: text }],
    [openaiChat, { messages: opening }],
    [openaiResponses, { instructions: text, input: "Hello" }],
    [openaiResponses, { input: opening }],
  ])("is read from format %#", (reader, body) => {
    expect(reader.readRequest(body).prompt).toBe(text);
  });

  it("has one hash whatever its dates, times and ids", () => {
    const fillings = [
      "Monday, 2 March 2026, 9:05 AM PST",
      "Sat Dec 25 16:06:23 UTC 2027",
      "2026-03-01T09:00:00.000Z, 3f2b8c1e-aaaa-4bcd-beef-0123456789ab",
      "1st May, usr_8Hq2",
    ];
    expect(new Set(fillings.map((each) => promptHash(`Help. Context: ${each}. Be kind.`))).size).toBe(1);
  });

  it("has another once a word changes", () => {
    const prompts = ["", "You search.", "You must search.", "You never search.", "先搜索。"];
    expect(new Set(prompts.map(promptHash)).size).toBe(prompts.length);
  });
});
