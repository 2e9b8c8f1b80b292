import type { Catalogue } from "../measure/catalogue.js";
import type { Exchange, SearchMode, Step } from "../measure/exchange.js";
import type { Need } from "../measure/expectation.js";
import { type Figures, figuresOf } from "../measure/figures.js";
import { tallyTurn } from "../measure/scoring.js";
import { Counter, type Slice, type Tally, type Total } from "../measure/tally.js";
import { bareTool, type Tool } from "../measure/tool.js";
import { assembleTurn, type TurnRecord } from "../measure/turn.js";
import { judge, type Verdict } from "../measure/verdict.js";
import { NO_USAGE } from "../providers/reader.js";
import type { LabTool } from "./toolbox.js";

/** What a search returned, or why it failed. `unordered`: the order is no ranking. */
export interface Found {
  results: Tool[];
  mode?: SearchMode;
  unordered?: true;
  error?: string;
}

/** What was done about a request. */
export interface Attempt {
  searches: Found[];
  calls: Tool[];
}

export interface Score {
  verdict: Verdict;
  tally: Tally;
}

/** Makes a turn of an attempt, so that the code which judges production judges it too. */
export class Scorer {
  readonly #catalogue: Catalogue;

  constructor(tools: LabTool[]) {
    this.#catalogue = {
      id: "lab",
      source: "request",
      tools: tools.map((tool) => ({
        ...bareTool(tool),
        hash: tool.id,
        tokens: tool.tokens,
        ...(tool.deferred && { deferred: true }),
      })),
    };
  }

  score(needs: Need[], attempt: Attempt): Score {
    const turn = this.#turnOf(attempt);
    const verdict = judge(turn, needs);
    return { verdict, tally: tallyTurn(turn, { evidence: "known", verdict, abandoned: false }) };
  }

  /** The verdict alone, which takes a third of the time. */
  judge(needs: Need[], attempt: Attempt): Verdict {
    return judge(this.#turnOf(attempt), needs);
  }

  #turnOf(attempt: Attempt): TurnRecord {
    const exchange: Exchange = {
      id: "lab",
      position: 0,
      agent: "",
      api: "",
      model: "",
      opens: true,
      follows: [],
      marks: [],
      catalogues: [this.#catalogue.id],
      results: [],
      steps: stepsOf(attempt),
      usage: NO_USAGE,
    };
    return assembleTurn([exchange], () => this.#catalogue);
  }
}

export function stepsOf({ searches, calls }: Attempt): Step[] {
  const searched = searches.flatMap(({ results, mode = "bm25", unordered, error }, index): Step[] => [
    { type: "search", id: `search ${index}`, mode },
    { type: "result", id: `search ${index}`, found: results.map(bareTool), unordered, error },
  ]);
  return [...searched, ...calls.map((tool, index): Step => ({ type: "call", id: `call ${index}`, tool }))];
}

/** For speed, each slice's counts are summed before they are filed under it. */
export function totalsOf(scores: Score[]): Total[] {
  const slices = new Map<string, { slice: Slice; counter: Counter }>();
  for (const { tally } of scores) {
    const key = JSON.stringify(tally.slice);
    const sums = slices.get(key) ?? { slice: tally.slice, counter: new Counter() };
    slices.set(key, sums);
    for (const [name, subject, value] of tally.counts) sums.counter.add(name, subject, value);
  }
  return [...slices.values()].flatMap(({ slice, counter }) =>
    counter.counts.map(([name, subject, value]) => ({ ...slice, name, subject, value })),
  );
}

/** The figures that a report would give of these turns. `top` limits the length of each list. */
export function figuresOfScores(scores: Score[], top = Number.POSITIVE_INFINITY): Figures {
  return figuresOf(totalsOf(scores), top);
}
