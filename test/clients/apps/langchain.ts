import { ChatAnthropic } from "@langchain/anthropic";
import { HumanMessage, ToolMessage } from "@langchain/core/messages";
import { ChatOpenAI } from "@langchain/openai";
import { MESSAGES } from "../formats/anthropic.js";
import { CHAT, RESPONSES } from "../formats/openai.js";
import { MODEL } from "../model.js";
import { KEY } from "./credentials.js";
import { agentLoop, collect } from "./loop.js";

/** LangChain takes tools in the provider's form, but OpenAI's functions only as Chat writes them. */
const nested = ({ type, defer_loading, ...rest }) => ({ type, defer_loading, function: rest });
const toolsOf = (format, state) =>
  format.request(state).tools.map((tool) => (format === RESPONSES && tool.type === "function" ? nested(tool) : tool));

const messagesOver = (format) => ({
  request: ({ history, ...state }) => ({ history, tools: toolsOf(format, state) }),
  human: (text) => new HumanMessage(text),
  echo: (reply) => [reply],
  callsIn: (reply) => reply.tool_calls.map(({ id, name, args }) => ({ id, name, input: args })),
  results: (answers) =>
    answers.map(([{ id }, output]) => new ToolMessage({ tool_call_id: id, content: JSON.stringify(output) })),
});

const langchain = (name, format, construct) => ({
  name: `LangChain ${name}`,
  hosted: format.hosted,
  start({ url }, { sight, retries = 0, ...options }) {
    const model = construct(url, { model: MODEL, apiKey: KEY, maxRetries: retries }, sight?.fetch());
    const stream = ({ history, tools }, signal) => model.bindTools(tools).stream(history, { signal });
    const transport = {
      send: ({ history, tools }, signal) => model.bindTools(tools).invoke(history, { signal }),
      sendStreamed: async (body, signal) => (await collect(await stream(body, signal))).reduce((a, b) => a.concat(b)),
      stream,
    };
    return agentLoop(messagesOver(format), transport, options);
  },
});

const chatOpenAI = (useResponsesApi) => (url, options, fetch) =>
  new ChatOpenAI({ ...options, useResponsesApi, configuration: { baseURL: `${url}/v1`, fetch } });

export const LANGCHAIN = [
  langchain(
    "ChatAnthropic",
    MESSAGES,
    (url, options, fetch) => new ChatAnthropic({ ...options, anthropicApiUrl: url, clientOptions: { fetch } }),
  ),
  langchain("ChatOpenAI", CHAT, chatOpenAI(false)),
  langchain("ChatOpenAI on Responses", RESPONSES, chatOpenAI(true)),
];
