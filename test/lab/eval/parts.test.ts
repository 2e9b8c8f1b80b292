import { AnthropicBedrock } from "@anthropic-ai/bedrock-sdk";
import { AnthropicVertex } from "@anthropic-ai/vertex-sdk";
import fc from "fast-check";
import { AzureOpenAI } from "openai";
import { describe, expect, it, vi } from "vitest";
import { Random } from "../../../src/demo/random.js";
import { clientOf } from "../../../src/lab/eval/client.js";
import { marginInTokens } from "../../../src/lab/eval/margin.js";
import { WireNames } from "../../../src/lab/eval/names.js";
import { planEval } from "../../../src/lab/eval/plan.js";
import { isEvalResults, readEvalResults } from "../../../src/lab/eval/results.js";
import { runJobs } from "../../../src/lab/eval/run.js";
import { summarise } from "../../../src/lab/eval/summary.js";
import { meanDifference } from "../../../src/lab/paired.js";
import { shuffled } from "../../../src/lab/shuffle.js";
import { toolId } from "../../../src/measure/tool.js";
import { describeWithShared, readJsonLines, sharedPath } from "../../support/shared.js";
import { folder, KEY, simulated } from "./simulated.js";

const headerOf = (names) => ({
  toolsightEval: 1,
  model: "m",
  settings: {},
  catalogue: "c",
  requests: "r",
  tools: names.map((name) => ({ name })),
});
const trialOf = (request, trial, calls, more = {}) => ({
  request,
  trial,
  arm: "real",
  needs: [["a"]],
  searches: [],
  calls,
  ...more,
});
const labTool = (tool) => ({ ...tool, id: toolId(tool), description: "", input_schema: {}, deferred: true, tokens: 1 });

/** One trial of a request that needs `a`. */
async function askOnce(client) {
  const toolbox = {
    source: "",
    tools: [labTool({ name: "a" }), labTool({ name: "b" })],
    duplicates: [],
    deferral: "none",
  };
  const request = { id: "1", text: "a", needs: [[{ name: "a" }]], searches: [], tags: {} };
  const design = { model: "m", choice: "free", answerTokens: 100, trials: 1, seed: 1, order: "given" };
  const plan = await planEval(toolbox, [request], clientOf(client), design);
  const outcomes = [];
  await runJobs(plan, plan.jobs, { maxCalls: 3, concurrency: 1 }, (_job, outcome) => void outcomes.push(outcome));
  return outcomes[0];
}

describe("clients", () => {
  const google = { getRequestHeaders: async () => new Headers({ authorization: "Bearer simulated" }) };
  it.each([
    ["/model/m/invoke", (baseURL) => new AnthropicBedrock({ baseURL, awsRegion: "us-east-1", skipAuth: true })],
    [":rawPredict", (baseURL) => new AnthropicVertex({ baseURL, region: "r", projectId: "p", authClient: google })],
    [
      "/deployments/m/chat/completions",
      (url) => new AzureOpenAI({ baseURL: `${url}/openai`, apiKey: KEY, apiVersion: "1" }),
    ],
  ])("reaches a simulated %s", async (path, make) => {
    const { url, calls } = await simulated(() => ({ calls: ["a"] }));
    vi.stubEnv("OPENAI_BASE_URL", undefined);
    expect(await askOnce(make(url))).toMatchObject({ answer: { calls: [{ name: "a" }] } });
    expect(calls[0].url).toContain(path);
  });

  it("reads a function's margin, and fails one that returns something else, without a retry", async () => {
    const { answer } = await askOnce(() => ({ calls: ["a"], logprobs: { a: -0.25, b: -2 } }));
    expect(answer.margin).toEqual({ nats: 1.75, runnerUp: "b" });
    const wrong = vi.fn(() => "a");
    expect((await askOnce(wrong)).error).toContain("must return { calls");
    expect(wrong).toHaveBeenCalledOnce();
  });
});

describeWithShared("recordings", "real replies", () => {
  it.each([
    ["anthropic-messages__vercel__anthropic-tool-search-bm25-1", "messages"],
    ["openai-responses__vercel__openai-tool-search-1", "responses"],
  ])("reads the search and the call of %s", async (name, api) => {
    const { default: recording } = await import(sharedPath(`recordings/${name}.json`));
    const { body } = recording.exchanges[0].response;
    const resource = { create: () => (typeof body === "string" ? JSON.parse(body) : body) };
    const { answer } = await askOnce(api === "messages" ? { messages: resource } : { responses: resource });
    expect(answer.calls).toHaveLength(1);
    expect(answer.searches[0].results).toContainEqual(answer.calls[0]);
  });
});

describe("the results file", () => {
  const lines = [headerOf(["a"]), trialOf("1", 1, [], { error: "503" }), trialOf("1", 1, ["a"])].map((each) =>
    JSON.stringify(each),
  );

  it("reads with a BOM, CRLF and a torn last line, and an answer replaces a failure", () => {
    const path = folder()("r.jsonl", `\uFEFF${lines.join("\r\n")}\r\n{"request":"2`);
    expect(isEvalResults(path)).toBe(true);
    expect(readEvalResults(path).trials).toEqual([trialOf("1", 1, ["a"])]);
  });

  it("refuses a newer format and damage in the middle, and knows other sources", () => {
    const file = folder();
    expect(() => readEvalResults(file("new", [{ toolsightEval: 2 }]))).toThrow("has format 2");
    expect(() => readEvalResults(file("torn", `${lines[0]}\n{"req\n${lines[2]}\n`))).toThrow("line 2");
    expect(["store:", file("."), file("tools", [{ name: "a" }])].map(isEvalResults)).toEqual([false, false, false]);
  });
});

it("gives any tools distinct names that a provider takes, and maps them back", () => {
  const part = fc.oneof(
    fc.string({ minLength: 1, maxLength: 90, size: "max" }),
    fc.constantFrom("a.b", "a_b", "a", "b", "a__b", "tool_search_tool_bm25"),
  );
  const tools = fc.uniqueArray(fc.record({ name: part, server: fc.option(part, { nil: undefined }) }), {
    selector: toolId,
  });
  fc.assert(
    fc.property(tools, (given) => {
      const all = given.map(labTool);
      const names = new WireNames(all);
      for (const tool of all) {
        expect(names.of(tool)).toMatch(/^(?!tool_search_tool_)[\w-]{1,64}$/);
        expect(names.back({ name: names.of(tool) })).toBe(tool);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

it("shuffles evenly", () => {
  const counts = new Map();
  for (let key = 0; key < 3000; key++) {
    const order = [...shuffled(["a", "b", "c"], key)].join("");
    counts.set(order, (counts.get(order) ?? 0) + 1);
  }
  expect(counts.size).toBe(6);
  for (const count of counts.values()) expect(Math.abs(count - 500)).toBeLessThan(75);
});

describe("the margin in tokens", () => {
  const reply = (...tokens) => {
    const content = tokens.map(([token, logprob = 0, others = {}]) => ({
      token,
      logprob,
      top_logprobs: Object.entries({ [token]: logprob, ...others }).map(([token, logprob]) => ({ token, logprob })),
    }));
    return { choices: [{ logprobs: { content } }] };
  };
  const names = ["search", "search_all", "send"];

  it("is the narrowest fork towards another tool, and another spelling of the same is none", () => {
    const call = reply(
      ['{"name": '],
      ['"search', -0.1, { '"se': -0.2, '"send': -3, '"zap': -1 }],
      ['",', -0.5, { _all: -2 }],
    );
    expect(marginInTokens(call, "search", names)).toEqual({ nats: 1.5, runnerUp: "search_all" });
  });

  it("is absent for a name in prose, and for a rival too unlikely to measure", () => {
    expect(marginInTokens(reply(["I will "], ["search", 0, { send: -1 }]), "search", names)).toBeUndefined();
    expect(marginInTokens(reply(['"name":"'], ["search", 0, { send: -9999 }]), "search", names)).toBeUndefined();
  });
});

describe("intervals", () => {
  it("do not narrow when trials only repeat each other", () => {
    const accuracy = (times) => {
      const trials = Array.from({ length: 20 * times }, (_, n) =>
        trialOf(`${n % 20}`, 1 + Math.floor(n / 20), [n % 4 ? "a" : "b"]),
      );
      return summarise({ header: headerOf(["a", "b"]), trials }).figures.turnAccuracy;
    };
    expect(accuracy(10)).toMatchObject({ hits: 150, total: 200 });
    expect(accuracy(10).low).toBeCloseTo(accuracy(1).low, 9);
  });

  it.each([10, 30, 100])(
    "cover a true cost of overlap in 93 of 100 simulated runs or more, with %i requests",
    (size) => {
      const random = new Random(size);
      // A fifth of the requests have a look-alike, which takes nine in ten of their trials.
      const difference = () => (random.chance(0.2) ? [1, 2, 3].filter(() => random.chance(0.9)).length / 3 : 0);
      const runs = Array.from({ length: 400 }, () => meanDifference(Array.from({ length: size }, difference)));
      expect(runs.filter(({ low, high }) => low <= 0.18 && high >= 0.18).length / 400).toBeGreaterThanOrEqual(0.93);
    },
  );
});

describeWithShared("data/bfcl-picks", "real models' picks", () => {
  const picks = readJsonLines("data/bfcl-picks/picks.jsonl");
  const header = headerOf(readJsonLines("data/bfcl-picks/catalogue.jsonl").map(({ name }) => name));
  const summaryOf = (rows) =>
    summarise({
      header,
      trials: rows.map(({ id, expected, picked }) =>
        trialOf(id, 1, picked, { needs: [...new Set(expected)].map((name) => [name]) }),
      ),
    });

  it.each([
    ["claude-3-5-sonnet-20240620-FC", 144, 84, 143],
    ["claude-3-opus-20240229-FC", 145, 81, 148],
    ["claude-3-haiku-20240307-FC", 148, 6, 37],
    ["gpt-4o-2024-08-06-FC", 140, 138, 155],
    ["gpt-4o-mini-2024-07-18-FC", 142, 139, 139],
    ["gpt-4-turbo-2024-04-09-FC", 144, 136, 151],
    ["gpt-3.5-turbo-0125-FC", 143, 129, 4],
    ["mistral-large-2407-FC-Auto", 143, 139, 82],
    ["open-mistral-nemo-2407-FC-Auto", 145, 141, 45],
  ])("give the published counts of %s", (model, ...counts) => {
    const summaries = ["multiple_function", "parallel_multiple_function", "relevance"].map((category) =>
      summaryOf(picks.filter((row) => row.model === model && row.category === category)),
    );
    expect(summaries.map(({ figures }) => figures.turnAccuracy.hits)).toEqual(counts);
    expect(summaries[2].figures.confusion).toContainEqual({ wanted: null, called: null, count: counts[2] });
  });

  it("give the pairs that a plain count gives", () => {
    const rows = picks.filter(({ category, picked }) => category === "multiple_function" && new Set(picked).size <= 1);
    const plain = new Map();
    for (const { expected, picked } of rows.filter((row) => row.picked[0] !== row.expected[0])) {
      const pair = `${expected[0]} ${picked[0] ?? null}`;
      plain.set(pair, (plain.get(pair) ?? 0) + 1);
    }
    const { list, mistakes, holdingHalf } = summaryOf(rows).pairs;
    expect(new Map(list.map(({ wanted, called, count }) => [`${wanted} ${called}`, count]))).toEqual(plain);
    const top = (n) =>
      [...plain.values()]
        .sort((a, b) => b - a)
        .slice(0, n)
        .reduce((a, b) => a + b, 0);
    expect([top(holdingHalf - 1), top(holdingHalf)].map((held) => held >= mistakes / 2)).toEqual([false, true]);
  });
});
