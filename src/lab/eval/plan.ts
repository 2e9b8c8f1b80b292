import { compareText } from "../../measure/order.js";
import { bareTool, toolId } from "../../measure/tool.js";
import { digest } from "../../providers/identity.js";
import { InvalidInputError } from "../../support/errors.js";
import { plural } from "../../support/numbers.js";
import type { OnProgress } from "../progress.js";
import { openRanker } from "../rank/open.js";
import type { RankerOptions } from "../rank/options.js";
import type { LabRequest } from "../request.js";
import { shuffled } from "../shuffle.js";
import type { LabTool, Toolbox } from "../toolbox.js";
import type { Subject } from "./attempt.js";
import type { Client } from "./client.js";
import type { Api, Manner } from "./dialects.js";
import { controlHands, type Deal, type Hands, lookalikeHands } from "./hands.js";
import { WireNames } from "./names.js";
import { type Arm, type EvalHeader, FORMAT } from "./results.js";

export interface Design extends Omit<Manner, "search">, RankerOptions {
  api?: "chat" | "responses";
  search?: Manner["search"];
  trials: number;
  seed: number;
  order: "shuffled" | "given";
  /** Only so many of the requests. */
  sample?: number;
  /** So many tools and no search, in place of the catalogue as it is. */
  atHand?: number | "all";
  control?: boolean;
  fillers?: Toolbox;
}

export interface Job {
  request: LabRequest;
  trial: number;
  arm: Arm;
}

export interface Plan {
  subject: Subject;
  header: EvalHeader;
  /** The catalogue, deferred as the model meets it. */
  tools: LabTool[];
  requests: LabRequest[];
  /** Every request's first trial comes before any second, so that a run which stops early is a fair sample. */
  jobs: Job[];
  /** In no particular order. */
  handOf(job: Job): LabTool[];
  /** In the order sent. */
  toolsFor(job: Job): LabTool[];
  notes: string[];
}

/** Settles all that a run will send, and refuses what could not be measured, before any call. */
export async function planEval(
  toolbox: Toolbox,
  all: LabRequest[],
  client: Client,
  design: Design,
  onProgress?: OnProgress,
): Promise<Plan> {
  const { model, system, choice, answerTokens, logprobs, params, seed, order, trials } = design;
  if (toolbox.tools.length === 0) throw new InvalidInputError("the catalogue has no tools");
  const { api, searches } = approachOf(toolbox, client, design);
  const asMet = (tool: LabTool): LabTool => ({ ...tool, deferred: searches && tool.deferred });
  const tools = toolbox.tools.map(asMet);
  const ids = new Set(tools.map(({ id }) => id));
  const fillers = design.fillers?.tools.filter(({ id }) => !ids.has(id)).map(asMet);
  const names = new WireNames([...tools, ...(fillers ?? [])]);
  const search = design.search ?? (toolbox.search === "regex" ? "regex" : "bm25");
  const subject = { client, api, names, model, system, choice, search, answerTokens, params, logprobs };

  const notes: string[] = [];
  const requests = requestsToAsk(all, design, notes);
  const size = Math.min(typeof design.atHand === "number" ? design.atHand : tools.length, tools.length);
  const { hands, ranker } = await dealHands({ tools, requests, size, seed, onProgress }, design, notes, fillers);

  const renamed = api === "function" ? [] : tools.filter((tool) => names.of(tool) !== tool.id);
  if (renamed[0]) {
    const example = `${renamed[0].id} as ${names.of(renamed[0])}`;
    notes.push(
      `Renamed ${plural(renamed.length, "tool")} for the provider, such as ${example}. Results use your names.`,
    );
  }
  const lacking = requests.filter(({ needs }) => needs.some((need) => !need.some((tool) => ids.has(toolId(tool)))));
  if (lacking.length > 0) notes.push(`The catalogue lacks a needed tool for ${plural(lacking.length, "request")}.`);

  const settings = {
    api,
    choice,
    seed,
    order,
    ...(searches ? api === "messages" && { search } : { atHand: size }),
    ...(client.source !== undefined && { function: client.source }),
    ...(ranker !== undefined && { ranker }),
    ...(fillers && { fillers: hashOf(fillers) }),
    ...(system !== undefined && { system: digest(system) }),
    ...(logprobs && api === "chat" && { logprobs }),
    ...(params && { params: digest(JSON.stringify(params)) }),
  };
  const arms: Arm[] = design.control ? ["real", "control"] : ["real"];
  const handOf = ({ request, arm }: Job): LabTool[] => hands[arm]?.get(request.id) ?? tools;
  const places = new Map([...tools, ...(fillers ?? [])].map((tool, place) => [tool, place]));
  return {
    subject,
    tools,
    requests,
    notes,
    header: {
      toolsightEval: FORMAT,
      model,
      settings,
      catalogue: hashOf(toolbox.tools),
      requests: digest(JSON.stringify(all.map(({ id, text, needs }) => [id, text, idsOf(needs)].join("\n")).sort())),
      tools: tools.map((tool) => ({ ...bareTool(tool), ...(tool.deferred && { deferred: true }) })),
    },
    jobs: Array.from({ length: trials }, (_, index) =>
      requests.flatMap((request) => arms.map((arm) => ({ request, trial: index + 1, arm }))),
    ).flat(),
    handOf,
    // The key leaves out the arm, so that what is needed stands in the same place in both.
    toolsFor: (job) =>
      order === "shuffled"
        ? [...shuffled(handOf(job), seed, job.request.id, job.trial)]
        : handOf(job).toSorted((a, b) => (places.get(a) ?? 0) - (places.get(b) ?? 0)),
  };
}

export function idsOf(needs: LabRequest["needs"]): string[][] {
  return needs.map((need) => need.map(toolId));
}

function approachOf({ deferral }: Toolbox, client: Client, design: Design): { api: Subject["api"]; searches: boolean } {
  const { atHand, choice, control, fillers } = design;
  if (control && atHand === undefined) throw new InvalidInputError("--control needs --at-hand, with a number or all");
  if (fillers && !control) throw new InvalidInputError("--fillers is for --control");
  const obstacle =
    (choice === "single" && "a forced single call leaves no room for a search") ||
    (design.api === "chat" && "the chat API has no tool search");
  const isAsked = atHand === undefined && deferral !== "none";
  if (isAsked && obstacle && deferral !== "unstated") {
    throw new InvalidInputError(`the catalogue defers tools, and ${obstacle}. Give --at-hand, with a number or all`);
  }
  const searches = isAsked && !obstacle;
  if (client.ask) return { api: "function", searches };
  const api: Api =
    design.api ?? (client.apis.messages ? "messages" : searches || !client.apis.chat ? "responses" : "chat");
  if (!client.apis[api]) throw new InvalidInputError(`this client has no ${api} API: check --api`);
  return { api, searches };
}

/** In an order that a new request does not upset, so that a larger sample holds the smaller. */
function requestsToAsk(all: LabRequest[], { choice, seed, sample }: Design, notes: string[]): LabRequest[] {
  const worded = all.filter(({ text }) => text.trim() !== "");
  if (worded.length < all.length) notes.push(`Left out ${plural(all.length - worded.length, "request")} with no text.`);
  const fitting = worded.filter(({ needs }) => choice === "free" || needs.length === 1);
  if (fitting.length < worded.length) {
    notes.push(`Left out ${plural(worded.length - fitting.length, "request")} that no single call could answer.`);
  }
  if (fitting.length === 0) throw new InvalidInputError(["there is no request to send.", ...notes].join(" "));
  return fitting
    .map((request) => ({ request, key: digest(`${seed} ${request.id}`) }))
    .sort((a, b) => compareText(a.key, b.key))
    .slice(0, sample)
    .map(({ request }) => request);
}

async function dealHands(
  deal: Omit<Deal, "ranker">,
  design: Design,
  notes: string[],
  fillers?: LabTool[],
): Promise<{ hands: Partial<Record<Arm, Hands>>; ranker?: string }> {
  const isPart = deal.size < deal.tools.length;
  if (!isPart && !design.control) return { hands: {} };
  const ranker = await openRanker(design);
  try {
    if (ranker.kind === "regex") throw new InvalidInputError("--ranker regex cannot say which tools look alike");
    const control = design.control ? await controlHands({ ...deal, ranker }, fillers) : undefined;
    const real = isPart ? await lookalikeHands({ ...deal, ranker }) : undefined;
    notes.push(...(ranker.notes?.() ?? []));
    return { hands: { real, control }, ranker: isPart ? ranker.name : undefined };
  } finally {
    await ranker.close();
  }
}

function hashOf(tools: LabTool[]): string {
  return digest(JSON.stringify(tools.map((tool) => [tool.id, tool.description, tool.input_schema, tool.deferred])));
}
