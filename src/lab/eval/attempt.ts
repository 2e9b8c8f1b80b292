import * as z from "zod";
import { ceilingOf, type Purse, withRetries } from "../../judge/caller.js";
import { sum } from "../../measure/collections.js";
import type { Usage } from "../../measure/exchange.js";
import { USAGE_KINDS } from "../../measure/exchange.js";
import { bareTool, type Tool, ToolSet, toolId } from "../../measure/tool.js";
import { nameOf } from "../../providers/identity.js";
import { type Json, object } from "../../providers/json.js";
import { type Item, NO_USAGE, type WireResponse } from "../../providers/reader.js";
import { InvalidInputError } from "../../support/errors.js";
import { asEvalCall, EVAL_HEADERS } from "../../support/eval-mark.js";
import type { LabRequest } from "../request.js";
import type { Attempt, Found } from "../scorer.js";
import type { LabTool } from "../toolbox.js";
import type { Client } from "./client.js";
import { type Api, DIALECTS, type Manner, type SentTool } from "./dialects.js";
import { type Margin, marginAmong, marginInTokens } from "./margin.js";
import type { WireNames } from "./names.js";

const MAX_PAUSES = 3;
/** What a provider adds to a prompt that has tools. */
const TOOL_FRAME_TOKENS = 1000;
/** A provider's search may load any number of tools. A call is taken to load at most so many of the largest. */
const LOADED_TOOLS = 20;

/** The model, and how it is asked. */
export interface Subject extends Manner {
  client: Client;
  api: Api | "function";
  names: WireNames;
}

export interface Answer extends Attempt {
  margin?: Margin;
  usage: Usage;
}

/** An attempt that the budget could not cover. */
export class OverBudget extends Error {
  readonly ceiling: number;

  constructor(ceiling: number) {
    super("over budget");
    this.ceiling = ceiling;
  }
}

/** The replies that a request may take, pauses aside: a model may call what it needs one at a time. */
export function stepsFor({ needs }: LabRequest, api: Subject["api"]): number {
  return api === "function" ? 1 : Math.max(1, needs.length);
}

/** Puts one request to the model. It rejects unless a whole answer came. */
export function attempt(subject: Subject, request: LabRequest, tools: LabTool[], purse: Purse): Promise<Answer> {
  const { api } = subject;
  return api === "function" ? askFunction(subject, request, tools, purse) : askSdk(subject, api, request, tools, purse);
}

async function askSdk(
  subject: Subject,
  api: Api,
  request: LabRequest,
  tools: LabTool[],
  purse: Purse,
): Promise<Answer> {
  const { client, names, params } = subject;
  const dialect = DIALECTS[api];
  const sent = tools.map((tool) => sentAs(names.of(tool), tool));
  const sentNames = sent.map(({ name }) => name);
  const history: unknown[] = [{ role: "user", content: request.text }];
  const ask = async (signal: AbortSignal): Promise<{ reply: Json; read: WireResponse; tokens?: number }> => {
    const body = { ...params, ...dialect.body(subject, sent, [...history]) };
    // The SDK's own retries would spend unseen.
    const reply = object(await client.apis[api]?.(body, { signal, maxRetries: 0, headers: EVAL_HEADERS }));
    const read = dialect.reader.readResponse(reply);
    if (!read) throw new InvalidInputError(`the reply is not one of the ${api} API`);
    if (read.state !== "done" && read.state !== "paused") throw new Error(`the provider's reply is ${read.state}`);
    // Some hosts count a model's thinking only in the total.
    const tokens = Math.max(read.usage.input + read.usage.output, Number(object(reply.usage).total_tokens) || 0);
    return { reply, read, tokens: tokens || undefined };
  };

  const items: Item[] = [];
  const usage = { ...NO_USAGE };
  const wanted = stepsFor(request, api);
  let margin: Margin | undefined;
  for (let [steps, pauses] = [0, 0]; ; ) {
    const { reply, read } = await paid(purse, ceilingFor(subject, sent, history), ask);
    const cutOff = nameOf(dialect.cutOff(reply));
    if (cutOff) throw new Error(`the reply was cut off (${cutOff})${hintFor(cutOff)}`);
    for (const kind of USAGE_KINDS) usage[kind] += read.usage[kind];
    const calls = picksIn(read.items);
    if (calls[0] && steps === 0) margin ??= marginInTokens(reply, calls[0].tool.name, sentNames);
    items.push(...read.items);

    const called = new ToolSet(picksIn(items).map(({ tool }) => tool));
    if (read.state === "paused" && calls.length === 0) {
      if (++pauses > MAX_PAUSES) throw new Error(`the reply was still paused after ${pauses} calls`);
    } else if (calls.length === 0 || ++steps === wanted || called.size >= wanted) break;
    const callIds = calls.map(({ id }) => id);
    history.push(...dialect.goOn(reply, callIds));
  }

  const back = (tool: Tool): Tool => bareTool(names.back(tool));
  return {
    searches: searchesIn(items, back),
    calls: picksIn(items).map(({ tool }) => back(tool)),
    margin: margin && { ...margin, runnerUp: toolId(back({ name: margin.runnerUp })) },
    usage,
  };
}

function hintFor(reason: string): string {
  return /^max_|^length$/.test(reason) ? ", so raise --answer-tokens" : "";
}

function picksIn(items: Item[]): Extract<Item, { type: "call" }>[] {
  return items.filter((item) => item.type === "call").filter((call) => !call.builtin);
}

function searchesIn(items: Item[], back: (tool: Tool) => Tool): Found[] {
  const results = items.filter((item) => item.type === "result");
  return items
    .filter((item) => item.type === "search")
    .map(({ id, mode }) => {
      const place = results.findIndex((result) => result.id === id);
      const [result] = place < 0 ? [] : results.splice(place, 1);
      // A provider puts a search off when the model calls one of the app's tools beside it.
      if (!result) throw new Error("a search of the provider's had no result in the reply");
      return {
        mode,
        results: (result.found ?? []).map(back),
        unordered: result.unordered || undefined,
        error: result.error,
      };
    });
}

const names = z.array(z.string().min(1));
const said = z.object({
  calls: names,
  searches: z.array(names).default([]),
  logprobs: z.record(z.string(), z.unknown()).default({}),
  tokens: z.int().min(0).optional(),
});

async function askFunction(subject: Subject, { text }: LabRequest, tools: LabTool[], purse: Purse): Promise<Answer> {
  const { client, model, system, choice, answerTokens: maxTokens } = subject;
  const sent = tools.map((tool) => sentAs(tool.id, tool));
  const { calls, searches, logprobs, tokens } = await paid(purse, ceilingFor(subject, sent, [text]), async (signal) => {
    const { data } = said.safeParse(
      await client.ask?.({ text, tools: sent, model, system, choice, maxTokens, signal, headers: { ...EVAL_HEADERS } }),
    );
    if (data) return data;
    throw new InvalidInputError("the function must return { calls: [name], searches?: [[name]], logprobs?, tokens? }");
  });
  const byId = new Map(tools.map((tool) => [tool.id, tool]));
  const back = (id: string): Tool => bareTool(byId.get(id) ?? { name: nameOf(id) ?? id });
  return {
    searches: searches.map((results) => ({ mode: "custom", results: results.map(back) })),
    calls: calls.map(back),
    margin: calls[0] === undefined ? undefined : marginAmong(logprobs, calls[0]),
    usage: { ...NO_USAGE, input: tokens ?? 0 },
  };
}

async function paid<T extends { tokens?: number }>(
  purse: Purse,
  ceiling: number,
  ask: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const reply = await withRetries(purse, ceiling, (signal) => asEvalCall(() => ask(signal)));
  if (!reply) throw new OverBudget(purse.budget.reserveFor(ceiling));
  return reply;
}

/** Providers refuse a schema that does not say that it is of an object. */
function sentAs(name: string, { description, input_schema, deferred }: LabTool): SentTool {
  return { name, description, input_schema: { type: "object", properties: {}, ...object(input_schema) }, deferred };
}

function ceilingFor({ api, system, answerTokens }: Subject, tools: SentTool[], history: unknown[]): number {
  const deferred = tools.filter((tool) => tool.deferred);
  // OpenAI shows the model the name and description of each deferred function.
  const listed = api === "responses" ? deferred.map(({ name, description }) => [name, description]) : [];
  const shown = JSON.stringify([system, history, tools.filter((tool) => !tool.deferred), listed]);
  const sizes = deferred.map((tool) => Buffer.byteLength(JSON.stringify(tool))).sort((a, b) => b - a);
  return ceilingOf(shown, answerTokens) + TOOL_FRAME_TOKENS + sum(sizes.slice(0, LOADED_TOOLS));
}
