import type { Assessment } from "./assessment.js";
import { type Rate, rateOf } from "./rate.js";
import { type Counter, partsOf, subjectOf, type Total } from "./tally.js";
import { ToolSet } from "./tool.js";
import type { TurnRecord } from "./turn.js";
import { judge, type Verdict } from "./verdict.js";

/** How often guessed labels say what a reviewer says, on the turns that have both. */
export interface Agreement {
  overall: Rate;
  /** Where the reviewer found that the right tools were called. A guess that always says "right" scores 100% here. */
  whenRight: Rate;
  /** Where the reviewer found that they were not. A guess agrees only if it finds the same fault. */
  whenWrong: Rate;
}

export type Agreements = Record<"judge" | "inferred", Agreement>;

export function countAgreement(counter: Counter, turn: TurnRecord, { label, verdict, guesses = [] }: Assessment): void {
  if (label?.source !== "reviewer" || !verdict || verdict.outcome === "unknown") return;
  for (const guess of guesses) {
    const agreed = agree(verdict, judge(turn, guess.expectation.needs));
    counter.add("agreement", subjectOf(guess.label.source, isRight(verdict) ? "right" : "wrong", Number(agreed)));
  }
}

/** Guesses are about tools, and not about arguments. */
function isRight({ outcome }: Verdict): boolean {
  return outcome === "correct" || outcome === "wrong_arguments";
}

function agree(reviewed: Verdict, guessed: Verdict): boolean {
  if (isRight(reviewed) || isRight(guessed)) return isRight(reviewed) === isRight(guessed);
  // A reviewer who says only "wrong" has named no fault to differ on.
  if (!reviewed.fates) return guessed.outcome !== "unknown";
  return covers(reviewed, guessed) && covers(guessed, reviewed);
}

/** Whether `a` finds every fault that `b` does. Two needs are the same if they share an alternative. */
function covers(a: Verdict, b: Verdict): boolean {
  const missed = new ToolSet(a.fates?.flatMap(({ met, need }) => (met ? [] : need)));
  const stray = new ToolSet(a.unexpected);
  return (
    (b.fates ?? []).every(({ met, need }) => met || need.some((tool) => missed.has(tool))) &&
    b.unexpected.every((tool) => stray.has(tool))
  );
}

export function agreementOf(totals: Total[]): Agreements {
  const scores = totals
    .filter(({ name }) => name === "agreement")
    .map(({ subject, value }) => {
      const [source, found, hits] = partsOf(subject);
      return { source, found, hits: Number(hits), total: 1, turns: value };
    });
  const of = (source: keyof Agreements): Agreement => {
    const own = scores.filter((score) => score.source === source);
    const when = (found: string): Rate => rateOf(own.filter((score) => score.found === found));
    return { overall: rateOf(own), whenRight: when("right"), whenWrong: when("wrong") };
  };
  return { judge: of("judge"), inferred: of("inferred") };
}
