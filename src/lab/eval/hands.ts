import { searchableText } from "../../measure/bm25.js";
import { serverOf, toolId } from "../../measure/tool.js";
import { InvalidInputError } from "../../support/errors.js";
import { number } from "../../support/numbers.js";
import type { OnProgress } from "../progress.js";
import type { Ranker } from "../rank/ranker.js";
import type { LabRequest } from "../request.js";
import { shuffled } from "../shuffle.js";
import type { LabTool } from "../toolbox.js";

/** The tools that each request is shown, by its id. What it needs comes first. */
export type Hands = Map<string, LabTool[]>;

export interface Deal {
  tools: LabTool[];
  requests: LabRequest[];
  /** How many tools a hand holds, unless the request needs more. */
  size: number;
  seed: number;
  ranker: Ranker;
  onProgress?: OnProgress;
}

/** A filler is none of this many tools nearest to the request or to what it needs, or a quarter of a small pool. */
const TOO_NEAR = 50;

/** Each request's tools among their nearest look-alikes. With no tool needed, those nearest to its words. */
export async function lookalikeHands(deal: Deal): Promise<Hands> {
  const { tools, requests, size, seed } = deal;
  const neededBy = neededAmong(tools);
  const queriesOf = (request: LabRequest): string[] =>
    neededBy(request).length > 0 ? neededBy(request).map(searchableText) : [request.text];
  const nearest = await neighbours(deal, tools, queriesOf, size);
  return new Map(
    requests.map((request) => [
      request.id,
      fill(neededBy(request), size, nearest(request), shuffled(tools, seed, request.id, "padding")),
    ]),
  );
}

/** Hands as large, where all but what is needed is drawn at random from what is far from it. */
export async function controlHands(deal: Deal, fillers?: LabTool[]): Promise<Hands> {
  const { tools, requests, size, seed } = deal;
  const pool = fillers ?? tools;
  const neededBy = neededAmong(tools);
  const reach = Math.max(fillers ? 1 : size, Math.min(TOO_NEAR, Math.ceil(pool.length / 4)));
  const nearest = await neighbours(
    deal,
    pool,
    (request) => [...neededBy(request).map(searchableText), request.text],
    reach,
  );
  const servers = new Map(pool.map((tool) => [tool, serverOf(tool)]));
  return new Map(
    requests.map((request) => {
      const needed = neededBy(request);
      const [near, own] = [new Set(nearest(request)), new Set(needed.map(serverOf))];
      function* far(isOfOwnServer: boolean): Generator<LabTool> {
        for (const tool of shuffled(pool, seed, request.id, "fillers")) {
          const server = servers.get(tool);
          if (!near.has(tool) && (server !== undefined && own.has(server)) === isOfOwnServer) yield tool;
        }
      }
      const hand = fill(needed, size, far(false), far(true));
      if (hand.length >= size) return [request.id, hand];
      throw new InvalidInputError(
        `the control needs ${number(size - needed.length)} unrelated tools, and request ${request.id} has only ${number(hand.length - needed.length)}. Lower --at-hand, or give a larger catalogue as --fillers`,
      );
    }),
  );
}

function neededAmong(tools: LabTool[]): (request: LabRequest) => LabTool[] {
  const byId = new Map(tools.map((tool) => [tool.id, tool]));
  return ({ needs }) => [...new Set(needs.flat().flatMap((tool) => byId.get(toolId(tool)) ?? []))];
}

/** For each request, the best of each of its queries, then the second best of each, and so on. */
async function neighbours(
  { requests, ranker, onProgress }: Deal,
  pool: LabTool[],
  queriesOf: (request: LabRequest) => string[],
  limit: number,
): Promise<(request: LabRequest) => LabTool[]> {
  const queries = [...new Set(requests.flatMap(queriesOf))];
  const rankings = await (await ranker.index(pool, onProgress)).search(queries, limit, onProgress);
  const failure = rankings.find(({ error }) => error !== undefined);
  if (failure) throw new Error(`the ranker failed to find look-alikes: ${failure.error}`);
  const found = new Map(queries.map((query, place) => [query, rankings[place]?.results ?? []]));
  return (request) => {
    const lists = queriesOf(request).map((query) => found.get(query) ?? []);
    return Array.from({ length: limit }, (_, rank) => lists.flatMap((list) => list[rank] ?? [])).flat();
  };
}

function fill(needed: LabTool[], size: number, ...sources: Iterable<LabTool>[]): LabTool[] {
  const hand = new Set(needed);
  for (const source of sources) {
    for (const tool of source) {
      if (hand.size >= size) return [...hand];
      hand.add(tool);
    }
  }
  return [...hand];
}
