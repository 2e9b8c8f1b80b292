import { toolsMeant } from "../../measure/names.js";
import { toolId } from "../../measure/tool.js";
import { InvalidInputError } from "../../support/errors.js";
import { plural, some } from "../../support/numbers.js";
import { isEvalResults, readEvalResults } from "../eval/results.js";
import type { SourceOptions } from "../input/options.js";
import { readCatalogue, readRequests } from "../input/sources.js";
import type { OnProgress } from "../progress.js";
import { openRanker } from "../rank/open.js";
import type { RankerOptions } from "../rank/options.js";
import { APPROXIMATION } from "../replay/report.js";
import { type ReplaySettings, replay } from "../replay/run.js";
import type { LabRequest } from "../request.js";
import type { Toolbox } from "../toolbox.js";
import { type Decision, decide, type GateRules } from "./decide.js";
import { compareEvals } from "./from-eval.js";
import { closeSeconds, compareReplays, type Side } from "./from-replay.js";
import type { Comparison } from "./pair.js";

export interface GateSources {
  before: string;
  after: string;
  /** Results of eval need none, but their examples then have no text. */
  requests?: string;
}

export type GateOptions = GateRules & ReplaySettings & RankerOptions & SourceOptions;

/** What a decision rests on. */
interface Basis {
  basis: "replay" | "eval";
  before: string;
  after: string;
  /** The ranker, or the model. */
  by: string;
  topK?: number;
  notes: string[];
}

export type GateResult = Decision & Basis;

export async function gate(sources: GateSources, options: GateOptions, onProgress?: OnProgress): Promise<GateResult> {
  const evals = [sources.before, sources.after].filter(isEvalResults);
  if (evals.length === 1) {
    throw new InvalidInputError(`only ${evals[0]} holds results of eval: give two such files, or two catalogues`);
  }
  const [comparison, basis] = await (evals.length > 0 ? onEvals : onReplays)(sources, options, onProgress);
  // A gate that compared nothing would pass for ever.
  if (comparison.pairs.length === 0) {
    const why =
      evals.length > 0 ? "no request was answered in both runs" : `no request needs a tool of ${basis.before}`;
    throw new InvalidInputError(`there is nothing to compare: ${why}`);
  }
  const tools = [...comparison.before].map((name) => ({ name }));
  const allow = options.allow.flatMap((name) => {
    const meant = toolsMeant(name, tools, false).map(toolId);
    if (meant.length > 1)
      throw new InvalidInputError(`--allow ${name} may mean ${meant.join(" or ")}: write it in full`);
    // Once the change is merged the tool may be gone, and that must not fail the next build.
    if (meant.length === 0) basis.notes.push(`--allow ${name} names no tool of ${basis.before}.`);
    return meant;
  });
  return { ...decide(comparison, { ...options, allow }), ...basis };
}

async function onReplays(
  sources: GateSources,
  options: GateOptions,
  onProgress?: OnProgress,
): Promise<[Comparison, Basis]> {
  if (sources.requests === undefined) {
    throw new InvalidInputError("two catalogues are compared on requests: name a file of them, or store:");
  }
  const [old, next] = [await readCatalogue(sources.before, options), await readCatalogue(sources.after, options)];
  const [before, after] = [withIdsOf(next, old), withIdsOf(old, next)];
  const { requests, notes } = await readRequests(sources.requests, [before, after], options);
  const ranker = await openRanker(options);
  try {
    const run = async ({ tools }: Pick<Side, "tools">): Promise<Side> => ({
      tools,
      replayed: await replay(tools, requests, ranker, options, onProgress),
    });
    const sides = [await run(before), await run(after)] as const;
    return [
      compareReplays(...sides),
      {
        basis: "replay",
        before: before.source,
        after: after.source,
        by: ranker.name,
        topK: options.topK,
        notes: [
          ...closeSeconds(...sides),
          ...[before, after].flatMap(
            (toolbox) =>
              toolbox.notes?.map((note) => (note.includes(toolbox.source) ? note : `${toolbox.source}: ${note}`)) ?? [],
          ),
          ...notes,
          ...newNeeds(requests, before, after),
          ...(ranker.notes?.() ?? []),
          ...failedSearches(sides),
          APPROXIMATION,
        ],
      },
    ];
  } finally {
    await ranker.close();
  }
}

/** A `server` field joins an id once the name is shared, and that alone must not look like a tool's removal. */
function withIdsOf(other: Toolbox, own: Toolbox): Toolbox {
  const theirs = new Set(other.tools.map(({ id }) => id));
  const tools = own.tools.map((tool) => {
    const id = toolId({ name: tool.name, server: tool.home });
    return tool.home !== undefined && theirs.has(id) ? { ...tool, server: tool.home, id } : tool;
  });
  return { ...own, tools };
}

function newNeeds(requests: LabRequest[], before: Toolbox, after: Toolbox): string[] {
  const added = new Set(after.tools.map(({ id }) => id));
  for (const { id } of before.tools) added.delete(id);
  const needs = requests.flatMap((request) => request.needs.map((need) => need.map(toolId)));
  const tools = new Set(needs.filter((ids) => ids.every((id) => added.has(id))).flat());
  return tools.size === 0 ? [] : [`Requests for tools that the change adds are not compared: ${some([...tools])}.`];
}

function failedSearches(sides: readonly Side[]): string[] {
  const rankings = sides.flatMap(({ replayed }) => replayed.flatMap((each) => each.rankings));
  const errors = rankings.flatMap(({ error }) => error ?? []);
  if (errors.length === 0) return [];
  if (errors.length === rankings.length) throw new InvalidInputError(`every search failed: ${errors[0]}`);
  return [`${plural(errors.length, "search", "searches")} failed and found nothing. The first: ${errors[0]}`];
}

async function onEvals({ before, after, requests }: GateSources, options: GateOptions): Promise<[Comparison, Basis]> {
  const [old, next] = [readEvalResults(before), readEvalResults(after)];
  const { notes, ...comparison } = compareEvals(old, next);
  const set = requests === undefined ? undefined : await readRequests(requests, [], options);
  const texts = new Map(set?.requests.map(({ id, text }) => [id, text]));
  const pairs = comparison.pairs.map((pair) => ({ ...pair, text: texts.get(pair.request) }));
  const by = [...new Set([old.header.model, next.header.model])].join(", then ");
  return [
    { ...comparison, pairs },
    { basis: "eval", before, after, by, notes },
  ];
}
