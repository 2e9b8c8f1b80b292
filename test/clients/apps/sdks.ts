import { AnthropicBedrock } from "@anthropic-ai/bedrock-sdk";
import Anthropic from "@anthropic-ai/sdk";
import { AnthropicVertex } from "@anthropic-ai/vertex-sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI, { AzureOpenAI } from "openai";
import { MESSAGES } from "../formats/anthropic.js";
import { GEMINI, partsOf } from "../formats/gemini.js";
import { CHAT, RESPONSES } from "../formats/openai.js";
import { MODEL } from "../model.js";
import { AWS, GOOGLE_AUTH_CLIENT, KEY, REGION } from "./credentials.js";
import { agentLoop, collect } from "./loop.js";

const BY = {
  wrap: (make, sight) => sight.wrap(make()),
  fetch: (make, sight) => make({ fetch: sight.fetch() }),
};

const RESOURCES = new Map([
  [MESSAGES, [(client) => client.messages, "finalMessage"]],
  [RESPONSES, [(client) => client.responses, "finalResponse"]],
  [CHAT, [(client) => client.chat.completions, "finalChatCompletion"]],
]);

/** Anthropic's and OpenAI's clients have the same shape. */
const sdk = (name, format, construct, by = "wrap") => ({
  name: `${name} by ${by}`,
  format,
  hosted: format.hosted,
  start({ url }, { sight, retries = 0, ...options }) {
    const make = (more = {}) => construct(url, { maxRetries: retries, ...more });
    const [resourceOf, final] = RESOURCES.get(format);
    const resource = resourceOf(sight ? BY[by](make, sight) : make());
    const transport = {
      send: (body, signal) => resource.create(body, { signal }),
      sendStreamed: (body, signal) => resource.stream(body, { signal })[final](),
      stream: (body, signal) => resource.create({ ...body, stream: true }, { signal }),
    };
    return agentLoop(format, transport, options);
  },
});

const anthropic = (baseURL, options) => new Anthropic({ baseURL, apiKey: KEY, ...options });
const openai = (url, options) => new OpenAI({ baseURL: `${url}/v1`, apiKey: KEY, ...options });
const azure = (more) => (endpoint, options) =>
  new AzureOpenAI({ endpoint, apiKey: KEY, apiVersion: "2025-04-01-preview", ...more, ...options });
const bedrock = (baseURL, options) =>
  new AnthropicBedrock({
    baseURL,
    awsRegion: REGION,
    awsAccessKey: AWS.accessKeyId,
    awsSecretKey: AWS.secretAccessKey,
    ...options,
  });
const vertex = (url, options) =>
  new AnthropicVertex({
    baseURL: `${url}/v1`,
    region: "global",
    projectId: "simulated",
    authClient: GOOGLE_AUTH_CLIENT,
    ...options,
  });

/** test/host covers how these three behave. */
export const FIRST_PARTY = [
  sdk("Anthropic", MESSAGES, anthropic),
  sdk("OpenAI Responses", RESPONSES, openai),
  sdk("OpenAI Chat", CHAT, openai),
];

export const ANTHROPIC_BEDROCK = ["wrap", "fetch"].map((by) => sdk("AnthropicBedrock", MESSAGES, bedrock, by));
export const ANTHROPIC_VERTEX = ["wrap", "fetch"].map((by) => sdk("AnthropicVertex", MESSAGES, vertex, by));
export const AZURE = [
  sdk("AzureOpenAI Chat", CHAT, azure({ deployment: "support" })),
  sdk("AzureOpenAI Responses", RESPONSES, azure({})),
];

export const GOOGLE_GENAI = {
  name: "Gemini",
  format: GEMINI,
  lingers: true,
  start({ url }, { sight, retries = 0, ...options }) {
    const retryOptions = retries > 0 ? { attempts: retries + 1, initialDelay: 0.001 } : undefined;
    const httpOptions = { baseUrl: url, retryOptions, fetch: sight?.fetch() };
    const { models } = new GoogleGenAI({ apiKey: KEY, vertexai: false, httpOptions });
    const ask = ({ contents, tools }, abortSignal) => ({ model: MODEL, contents, config: { tools, abortSignal } });
    const stream = (body, signal) => models.generateContentStream(ask(body, signal));
    const transport = {
      send: (body, signal) => models.generateContent(ask(body, signal)),
      async sendStreamed(body, signal) {
        const chunks = await collect(await stream(body, signal));
        const content = { role: "model", parts: chunks.flatMap(partsOf) };
        return { responseId: chunks[0].responseId, candidates: [{ content }], chunks };
      },
      stream,
      idOf: (reply) => reply.responseId,
    };
    return agentLoop(GEMINI, transport, options);
  },
};
