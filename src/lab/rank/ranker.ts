import { setImmediate } from "node:timers/promises";
import type { Match } from "../../measure/best.js";
import type { Bm25, Lexicon } from "../../measure/bm25.js";
import type { OnProgress } from "../progress.js";
import type { LabTool } from "../toolbox.js";

export interface Ranking {
  /** Best first. */
  results: LabTool[];
  /** One for each result, where the ranker has them. Higher is better. */
  scores?: number[];
  /** The order is no ranking. */
  unordered?: true;
  /** The search failed, as a pattern that is invalid or too slow does. */
  error?: string;
}

export interface Index {
  /** One ranking for each query, of at most `limit` results. */
  search(queries: string[], limit: number, onProgress?: OnProgress): Promise<Ranking[]>;
  /** Where a score is a sum over the query's words. */
  postingsOf?: Bm25<LabTool>["postingsOf"];
}

/** It may index many lists of tools, and remembers what is slow to work out again. */
export interface Ranker {
  kind: "bm25" | "regex" | "embeddings" | "module";
  /** With its settings, fit to print. */
  name: string;
  /** How BM25 reads and weighs, for the curve, which keeps an index of its own. */
  bm25?: { lexicon: Lexicon; k1: number; b: number };
  index(tools: LabTool[], onProgress?: OnProgress): Promise<Index>;
  /** Sentences on what the user should know of the searches so far. */
  notes?(): string[];
  close(): Promise<void>;
}

/** Milliseconds of searching after which signals and timers get a turn. */
const SLICE = 100;

export function rankingOf(matches: Match<LabTool>[]): Ranking {
  return { results: matches.map(({ item }) => item), scores: matches.map(({ score }) => score) };
}

/** The index of a ranker that takes one query at a time. */
export function indexOf(searchOne: (query: string, limit: number) => Ranking | Promise<Ranking>): Index {
  return {
    async search(queries, limit, onProgress) {
      const rankings: Ranking[] = [];
      let since = performance.now();
      for (const query of queries) {
        rankings.push(await searchOne(query, limit));
        onProgress?.("Searching", rankings.length, queries.length);
        if (performance.now() - since < SLICE) continue;
        await setImmediate();
        since = performance.now();
      }
      return rankings;
    },
  };
}
