import { type Expectation, expectationOf, toolsCalled } from "./expectation.js";
import { byPrecedence, isKnown, type Label } from "./label.js";
import { byPosition } from "./order.js";
import type { Tool } from "./tool.js";
import { calledNothing, endedEmptyHanded, type TurnRecord } from "./turn.js";
import { judge, type Verdict } from "./verdict.js";

/** What a verdict rests on. The `labelled` basis takes `known` turns; the `assumed` basis takes all three. */
export type Evidence = "known" | "guessed" | "none";

/** A judge's or an inferred label, and what it comes to in the turn. */
export interface Guess {
  label: Label;
  expectation: Expectation;
}

export interface Assessment {
  evidence: Evidence;
  /** The label that decides; or, where every label is ambiguous, the one that would. */
  label?: Label;
  expectation?: Expectation;
  /** Absent for a turn that enters no rate. */
  verdict?: Verdict;
  abandoned: boolean;
  /** The label that should decide names a tool ambiguously. A lesser label may decide in its place. */
  ambiguous?: boolean;
  /** The position of the first label that came by itself, from a user or a probe, rather than from a review. */
  reportedAt?: number;
  /** For a turn with labels: what it would have come to with none. */
  unlabelled?: Assessment;
  /** The standing guess of each source, the higher first, even where a known label decides. None is ambiguous. */
  guesses?: Guess[];
}

/** `calledNext` is what the following turn called, in case the agent asked a question before it acted. */
export function assess(turn: TurnRecord, labels: Label[], calledNext: Tool[] = []): Assessment {
  const unlabelled = assessWith(turn, [], calledNext);
  return labels.length > 0 ? { ...assessWith(turn, labels, calledNext), unlabelled } : unlabelled;
}

function assessWith(turn: TurnRecord, labels: Label[], calledNext: Tool[]): Assessment {
  const rated = !turn.partial && !turn.forced;
  const read = labels.toSorted(byPrecedence).map((label) => ({ label, expectation: expectationOf(turn, label) }));
  const decisive = read.find(({ expectation }) => expectation.candidates.length === 0);
  const ambiguous = decisive !== read[0];

  if (decisive) {
    const { label, expectation } = decisive;
    const verdict = rated ? judge(turn, expectation.needs, expectation.wrongArguments) : undefined;
    const evidence = isKnown(label.source) ? "known" : "guessed";
    const [report] = labels.filter(({ source }) => source === "user" || source === "probe").sort(byPosition);
    const guessed = read.filter((it) => !isKnown(it.label.source) && it.expectation.candidates.length === 0);
    const guesses = guessed.filter((it, index) => it.label.source !== guessed[index - 1]?.label.source);
    const reportedAt = report?.position;
    return { evidence, label, expectation, verdict, abandoned: false, ambiguous, reportedAt, guesses };
  }
  // Someone objected, so the turn cannot be assumed right either.
  if (read[0] || !rated) return { evidence: "none", ...read[0], abandoned: false, ambiguous };
  if (endedEmptyHanded(turn)) return assessEmptyHanded(turn, calledNext);
  const unseen = turn.hiddenCalls ? turn.calls.length === 0 : turn.called.size === 0 && !calledNothing(turn);
  if (unseen) return { evidence: "none", abandoned: false };

  const needs = toolsCalled(turn).map((tool) => [tool]);
  return { evidence: "none", verdict: judge(turn, needs), abandoned: false };
}

function assessEmptyHanded(turn: TurnRecord, calledNext: Tool[]): Assessment {
  const needs = calledNext.filter((tool) => turn.reach.retrieved.has(tool)).map((tool) => [tool]);
  if (needs.length === 0) return { evidence: "none", abandoned: true };

  // The search did its work. The pick belongs to the next turn, and is counted there.
  const verdict = judge(turn, needs);
  const fates = verdict.fates?.map((fate) => ({ ...fate, met: true, offered: false }));
  const searchOnly: Verdict = { ...verdict, fates, outcome: "correct", firstPickHit: undefined };
  return { evidence: "none", verdict: searchOnly, abandoned: false };
}
