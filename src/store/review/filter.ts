import { TAG } from "../../measure/tags.js";
import type { Outcome } from "../../measure/verdict.js";
import type { Selection } from "../store.js";

const TAG_OF_SORT = { abandoned: TAG.abandoned, guessed: TAG.guessed, "thumbs-down": TAG.unexplained };

/** The outcomes in which each stage dropped a needed tool. */
const STAGES = {
  lost: ["never_searched", "search_failed", "not_retrieved"],
  passed_over: ["no_pick", "wrong_pick"],
} satisfies Record<string, Outcome[]>;

/** No tool, as the metrics spell it. */
export const NOTHING = "(nothing)";

/** A turn must pass all that are given. Tools go by their ids. */
export interface TurnFilter {
  /** `failed` is any outcome that explains a failure. */
  outcome?: Outcome | "failed" | keyof typeof STAGES;
  /** Needed, and not called. `NOTHING`: a failure with no such tool. */
  tool?: string;
  /** Called, and not needed. It takes `NOTHING` too. */
  called?: string;
  /** A look-alike pair, which takes both. */
  wanted?: string;
  got?: string;
  is?: keyof typeof TAG_OF_SORT;
  /** An id or a reference; else words that must all be in the turn's tool names or kept text. */
  q?: string;
}

/** The one that the fewest turns are likely to have comes first, since its index is what gets read. */
export function tagsAsked({ outcome, tool, called, wanted, got, is, probes }: TurnFilter & Selection): string[] {
  return [
    wanted !== undefined && got !== undefined && TAG.lookalike(wanted, got),
    tool !== undefined && tool !== NOTHING && TAG.missed(tool),
    called !== undefined && called !== NOTHING && TAG.stray(called),
    outcome !== undefined && (outcome === "failed" || isStage(outcome) ? TAG.failed : TAG.outcome(outcome)),
    (tool === NOTHING || called === NOTHING) && TAG.failed,
    is !== undefined && TAG_OF_SORT[is],
    probes && TAG.probe,
  ].filter((tag) => tag !== false);
}

/** What no one tag can say. */
export function testsAsked({ outcome, tool, called }: TurnFilter & Selection): ((tags: string[]) => boolean)[] {
  const lacks = (start: string) => (tags: string[]) => !tags.some((tag) => tag.startsWith(start));
  return [
    tool === NOTHING && lacks(TAG.missed("")),
    called === NOTHING && lacks(TAG.stray("")),
    isStage(outcome) && ((tags: string[]) => STAGES[outcome].some((each) => tags.includes(TAG.outcome(each)))),
  ].filter((test) => test !== false);
}

function isStage(outcome: TurnFilter["outcome"]): outcome is keyof typeof STAGES {
  return outcome !== undefined && outcome in STAGES;
}
