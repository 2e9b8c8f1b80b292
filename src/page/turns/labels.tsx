import type { Child, FC } from "hono/jsx";
import type { LabelEvidence, LabelSource } from "../../measure/label.js";
import type { DetailedLabel } from "../../store/review/detail.js";
import { plural } from "../format.js";
import { joined } from "./outcome.js";

export const SOURCE_NAMES: Record<LabelSource, string> = {
  reviewer: "Reviewer",
  user: "User",
  probe: "Probe",
  judge: "Judge",
  inferred: "Inferred",
};

function codes(names: string[], word?: string): Child {
  return joined(
    names.map((name) => <code>{name}</code>),
    word,
  );
}

function claimOf({ expected, candidates, confirmed, wrongArguments }: DetailedLabel): Child {
  if (candidates)
    return <>It names a tool that could be {codes(candidates.slice(0, 5), "or")}, so it scores nothing.</>;
  if (!expected) return "That was wrong. It does not say what was needed.";
  if (expected.length === 0) return "No tool was needed.";
  const needs = joined(expected.map((need) => codes([need].flat(), "or")));
  return (
    <>
      {confirmed && "Right: "}
      {confirmed ? "it" : "It"} needed {needs}
      {wrongArguments && ", with other arguments"}.
    </>
  );
}

function groundsOf({ named, rejected, newWords, sameArguments }: LabelEvidence): string {
  const quoted = (words: string[]): string => words.map((word) => `“${word}”`).join(", ");
  return [
    "After the next message the agent went on to that tool.",
    named.length > 0 && `The message asks for ${quoted(named)}.`,
    rejected.length > 0 && `It turns down ${quoted(rejected)}.`,
    `It brings ${newWords === 0 ? "no other new word" : plural(newWords, "other new word")}.`,
    sameArguments && "The second tool got the arguments of the first.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** What a label says, and what a guessed one rests on. */
export const LabelText: FC<{ label: DetailedLabel }> = ({ label }) => (
  <>
    <p>{claimOf(label)}</p>
    {label.reason && (
      <p class="muted">
        Its reason: <q dir="auto">{label.reason}</q>
      </p>
    )}
    {label.evidence && <p class="muted">{groundsOf(label.evidence)}</p>}
  </>
);
