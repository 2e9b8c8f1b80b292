import type { Assessment } from "./assessment.js";
import { subjectOf } from "./tally.js";
import type { Tool } from "./tool.js";
import { endedEmptyHanded, type TurnRecord } from "./turn.js";
import type { Outcome } from "./verdict.js";

/** What turns can be looked up by. Most turns have no tag, so the index stays small. */
export const TAG = {
  /** It searched and called nothing, whatever its labels say. */
  emptyHanded: "emptyHanded",
  abandoned: "abandoned",
  /** It is in the rates, and a judge's or an inferred label decides it. */
  guessed: "guessed",
  /** Its label says only that it was wrong. */
  unexplained: "unexplained",
  /** Its label explains a failure. */
  failed: "failed",
  probe: "probe",
  /** A label gives it this outcome. */
  outcome: (outcome: Outcome): string => subjectOf("outcome", outcome),
  /** It needed this tool and did not call it. */
  missed: (tool: Tool | string): string => subjectOf("missed", tool),
  /** It called this tool and did not need it. */
  stray: (tool: Tool | string): string => subjectOf("stray", tool),
  lookalike: (wanted: Tool | string, got: Tool | string): string => subjectOf("lookalike", wanted, got),
};

export function tagsOf(turn: TurnRecord, { label, verdict, evidence, abandoned }: Assessment): string[] {
  const { outcome = "correct", fates = [], unexpected = [], lookalike } = verdict ?? {};
  const tags = [
    endedEmptyHanded(turn) && TAG.emptyHanded,
    abandoned && TAG.abandoned,
    evidence === "guessed" && verdict !== undefined && TAG.guessed,
    outcome === "unexplained" && TAG.unexplained,
    !["correct", "unexplained", "unknown"].includes(outcome) && evidence !== "none" && TAG.failed,
    turn.first.probe === true && TAG.probe,
    label !== undefined && verdict !== undefined && TAG.outcome(outcome),
    ...fates.map(({ met, obscured, tool }) => !met && !obscured && TAG.missed(tool)),
    ...unexpected.map(TAG.stray),
    lookalike !== undefined && TAG.lookalike(lookalike.wanted, lookalike.got),
  ];
  return [...new Set(tags.filter((tag) => tag !== false))];
}
