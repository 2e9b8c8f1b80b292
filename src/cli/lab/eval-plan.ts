import { createInterface } from "node:readline/promises";
import type { Client, ClientOptions } from "../../lab/eval/client.js";
import type { Cost } from "../../lab/eval/cost.js";
import { type Design, type Plan, planEval } from "../../lab/eval/plan.js";
import type { SourceOptions } from "../../lab/input/options.js";
import { readCatalogue, readRequests } from "../../lab/input/sources.js";
import { readText } from "../../lab/input/text.js";
import { number, plural, printable } from "../text.js";
import { withProgress } from "./progress.js";

export interface EvalFlags extends Omit<Design, "model" | "fillers">, ClientOptions, SourceOptions {
  model?: string;
  systemFile?: string;
  fillers?: string;
  maxCalls?: number;
  maxTokens?: number;
  concurrency: number;
  yes?: boolean;
  out?: string;
  json?: boolean;
  probe?: boolean;
  every?: number;
  perRound: number;
  captureText?: boolean;
}

export interface Sources {
  catalogue: string;
  requests: string;
}

export interface Terminal {
  input: NodeJS.ReadableStream & { isTTY?: boolean };
  output: NodeJS.WritableStream & { isTTY?: boolean };
}

/** Reads every source anew. */
export async function readPlan(sources: Sources, flags: EvalFlags, client: Client): Promise<Plan> {
  const model = flags.model?.trim() || (client.ask ? "function" : undefined);
  if (model === undefined) throw new Error("name the model with --model");
  if (flags.systemFile && flags.system) throw new Error("give --system or --system-file, not both");
  const toolbox = await readCatalogue(sources.catalogue, flags);
  const { requests, notes } = await readRequests(sources.requests, [toolbox], flags);
  const fillers = flags.fillers === undefined ? undefined : await readCatalogue(flags.fillers, flags);
  const prompt = flags.systemFile ? (await readText(flags.systemFile)).text.replaceAll("\r\n", "\n") : flags.system;
  const design = { ...flags, model, fillers, system: prompt?.trim() || undefined };
  const plan = await withProgress((onProgress) => planEval(toolbox, requests, client, design, onProgress));
  return { ...plan, notes: [...(toolbox.notes ?? []), ...notes, ...plan.notes] };
}

export function note(...lines: string[]): void {
  for (const line of lines) console.error(printable(line));
}

export function describeSetUp({ subject: { model, api, client, choice }, header, tools }: Plan): string[] {
  const deferred = tools.filter((tool) => tool.deferred).length;
  const size = Number(header.settings.atHand);
  const shown =
    deferred > 0
      ? `${plural(tools.length, "tool")}, ${number(deferred)} of them behind a search`
      : size < tools.length
        ? `${number(size)} of ${plural(tools.length, "tool")} at hand, the needed ones among their look-alikes by ${header.settings.ranker}`
        : `all ${plural(tools.length, "tool")} at hand`;
  const through = api === "function" ? "your function" : `the ${api} API${client.host ? ` at ${client.host}` : ""}`;
  return [
    `Model: ${model}, through ${through}.`,
    `It gets ${shown}, and ${choice === "single" ? "must make one call" : "is free to call any or none"}.`,
  ];
}

export function describeCost({ calls, mostCalls, tokens }: Cost, maxCalls: number, maxTokens?: number): string {
  const more = mostCalls > calls ? ` (${number(mostCalls)} if tools are called one at a time)` : "";
  const limit = `${plural(maxCalls, "call")}${maxTokens === undefined ? "" : ` or ${plural(maxTokens, "token")}`}`;
  return `${plural(calls, "call")}${more} and roughly ${plural(tokens, "token")}. It stops at ${limit}, retries included.`;
}

/** Rejects unless the user has agreed to spend. */
export async function obtainConsent(
  { yes, maxCalls, maxTokens }: Pick<EvalFlags, "yes" | "maxCalls" | "maxTokens">,
  { input, output }: Terminal = { input: process.stdin, output: process.stderr },
): Promise<void> {
  if (yes) return;
  if (!input.isTTY || !output.isTTY) {
    if (maxCalls !== undefined || maxTokens !== undefined) return;
    throw new Error("nothing was spent. To go ahead, add --yes, or a budget: --max-calls or --max-tokens");
  }
  const lines = createInterface({ input, output });
  const answer = await new Promise<string>((resolve) => {
    lines.once("close", () => resolve(""));
    lines.question("Go ahead? [y/N] ").then(resolve, () => resolve(""));
  });
  lines.close();
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new Error("nothing was spent");
}

/** The first Ctrl-C or SIGTERM aborts `work`'s signal. A second one ends the process at once. */
export async function interruptibly<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const release = (): void => void process.off("SIGINT", stop).off("SIGTERM", stop);
  const stop = (): void => {
    release();
    note("Stopping, once the calls under way have ended.");
    controller.abort();
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  try {
    return await work(controller.signal);
  } finally {
    release();
  }
}
