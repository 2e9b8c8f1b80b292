import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, isStepCount, jsonSchema, streamText, tool, toolSearch } from "ai";
import { MODEL } from "../model.js";
import { namesOf, SEARCH, TOOLS } from "../tools.js";
import { KEY } from "./credentials.js";
import { collect } from "./loop.js";

/** A stream gives its error as a part, which an app has to throw itself. */
async function* orThrow(parts) {
  for await (const part of parts) {
    if (part.type === "error") throw part.error;
    if (!part.type.startsWith("start")) yield part;
  }
}

const define = (more) =>
  Object.fromEntries(
    TOOLS.map(({ name, description, schema }) => [
      name,
      tool({ description, inputSchema: jsonSchema(schema), execute: () => ({ done: true }), ...more(name) }),
    ]),
  );

const aiSdk = (name, create, modelOf, providerSearch) => ({
  name: `AI SDK with ${name}`,
  hosted: providerSearch !== undefined,
  lingers: true,
  start({ url }, { sight, retries = 0, hosted, streamed, searchKey = SEARCH.name }) {
    const provider = create({ baseURL: `${url}/v1`, apiKey: KEY, fetch: sight?.fetch() });
    const messages = [];
    // The SDK forgets what toolSearch() found when a call ends, so the app stops deferring it.
    const found = new Set();
    const providerOptions = { anthropic: { deferLoading: true }, openai: { deferLoading: true } };
    const tools = () =>
      hosted
        ? { finder: providerSearch(provider.tools), ...define(() => ({ providerOptions })) }
        : { [searchKey]: toolSearch(), ...define((each) => ({ deferLoading: !found.has(each) })) };
    const ask = (text, abortSignal) => {
      messages.push({ role: "user", content: text });
      const limits = { maxRetries: retries, maxOutputTokens: 100, stopWhen: isStepCount(9) };
      return {
        model: modelOf(provider),
        messages: [...messages],
        tools: tools(),
        ...limits,
        abortSignal,
        onError() {},
      };
    };
    return {
      async say(text, signal) {
        const result = await (streamed ? streamText : generateText)(ask(text, signal));
        if (streamed) await collect(orThrow(result.fullStream));
        const steps = await result.steps;
        messages.push(...(await result.responseMessages));
        const outputs = steps.flatMap((step) => step.toolResults).filter(({ toolName }) => toolName === searchKey);
        for (const each of namesOf(outputs.flatMap(({ output }) => output.tools))) found.add(each);
        const replies = steps.map(({ content, finishReason, usage }) => ({ content, finishReason, usage }));
        return { id: (await result.response).id, replies };
      },
      stream: (text, signal) => orThrow(streamText(ask(text, signal)).fullStream),
    };
  },
});

export const AI_SDK = [
  aiSdk(
    "Anthropic",
    createAnthropic,
    (provider) => provider(MODEL),
    (tools) => tools.toolSearchBm25_20251119(),
  ),
  aiSdk(
    "OpenAI Responses",
    createOpenAI,
    (provider) => provider(MODEL),
    (tools) => tools.toolSearch(),
  ),
  aiSdk("OpenAI Chat", createOpenAI, (provider) => provider.chat(MODEL), undefined),
];
