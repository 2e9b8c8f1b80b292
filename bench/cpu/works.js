const SMALL = { must: 0.5, aim: 0.25 };
const LARGE = { must: 0.1, aim: 0.05 };
const HARDER = { must: 0.15, aim: 0.05 };

/**
 * `turns` a round: about 0.2 s of the bare SDK. `warmUp` is in rounds. V8 takes some 3,000 calls of a new kind to finish
 * compiling. The largest requests get far fewer, since beside them the compiler's work is small.
 */
const AT_50 = { tools: 50, turns: 400, warmUp: 10 };
const AT_1K = { tools: 1000, turns: 60, warmUp: 50 };
const AT_10K = { tools: 10_000, turns: 6, warmUp: 1 };
const STREAM = { tools: 50, stream: true, turns: 32, warmUp: 95 };

const harder = (size, label, at) => ({
  [`anew-${size}`]: { title: `${label} tools, built anew for each call`, ...at, ...HARDER, anew: true },
  [`twins-${size}`]: { title: `${label} tools, 20 near-identical catalogues`, ...at, ...HARDER, alternate: "twins" },
  [`draws-${size}`]: { title: `${label} tools, 20 different catalogues`, ...at, ...HARDER, alternate: "draws" },
});

/** `must` and `aim` are shares of the bare call's CPU. With `beatsPeers`, the peers set a second limit. */
export const WORKS = {
  "tools-50": { title: "50 tools", ...AT_50, ...SMALL, peers: true, beatsPeers: true },
  "tools-1k": { title: "1,000 tools", ...AT_1K, ...LARGE, peers: true },
  "tools-10k": { title: "10,000 tools", ...AT_10K, ...LARGE, peers: true },
  ...harder("1k", "1,000", AT_1K),
  ...harder("10k", "10,000", AT_10K),
  stream: { title: "a stream of 500 events", ...STREAM, ...HARDER, peers: true },
  history: {
    title: "1 MB of history",
    tools: 50,
    history: true,
    turns: 30,
    warmUp: 2,
    must: 0.5,
    aim: 0.15,
    peers: true,
  },
  "openai-50": { title: "OpenAI Responses, 50 tools", api: "responses", ...AT_50, ...SMALL, turns: 300 },
  "openai-1k": { title: "OpenAI Responses, 1,000 tools", api: "responses", ...AT_1K, ...LARGE, turns: 30, warmUp: 100 },
  "openai-10k": { title: "OpenAI Responses, 10,000 tools", api: "responses", ...AT_10K, ...LARGE, turns: 3 },
  "openai-stream": { title: "OpenAI Chat, a stream of 500 events", api: "chat", ...STREAM, ...HARDER },
};
