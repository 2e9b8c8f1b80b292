import { sum } from "../measure/collections.js";
import { number, plural, some } from "../support/numbers.js";
import type { Evidence } from "./evidence.js";
import { type Finding, type Result } from "./finding.js";

const EXAMPLES = 3;
/** A few labels always wait, for a turn that is on its way or was dropped. */
const USUAL_SHARE = 0.1;

export function checkLabels(evidence: Evidence): Result {
  const { traffic, unjoined } = evidence;
  const turns = traffic.count("turns");
  const labelled = sum(traffic.named("turns").map(({ evidence: basis, value }) => (basis === "none" ? 0 : value)));
  const ambiguousNames = traffic.count("ambiguousLabels");
  const findings = [...unjoinedLabels(evidence, labelled), ...ambiguous(ambiguousNames)];
  if (turns > 0 && labelled + ambiguousNames + unjoined.pending + unjoined.ambiguous === 0) {
    findings.push({
      code: "no_labels",
      level: "note",
      seen: `No label on any of ${plural(turns, "turn")}, so recall and selection accuracy show as "not measured yet".`,
      fix: "Say what a turn needed: sight.correct(message.id, { expected: [name] }), POST /v1/labels on the proxy, or toolsight import with a file of labels. See docs/corrections.md.",
    });
  }
  const passed = `${number(labelled)} of ${plural(turns, "turn")} labelled, and no label waits for its turn`;
  return { findings, passed: turns > 0 ? passed : undefined };
}

function unjoinedLabels({ unjoined: labels, samples }: Evidence, labelled: number): Finding[] {
  const known = samples.flatMap(({ turns }) => turns.slice(0, 1));
  const real = known.flatMap(({ first, calls }) => [first.responseId ?? first.id, calls[0]?.id, first.key]);
  const shown = real.filter((reference) => reference !== undefined).slice(0, EXAMPLES);
  const here = shown.length > 0 ? ` In this store they look like: ${quoted(shown)}.` : "";
  return (["pending", "ambiguous"] as const).flatMap((status): Finding[] => {
    if (labels[status] === 0) return [];
    const references = labels.unjoined.filter((label) => label.status === status).map(({ reference }) => reference);
    const examples = references.length > 0 ? `, such as ${quoted([...new Set(references)].slice(0, EXAMPLES))}` : "";
    const fault = status === "pending" ? "no recorded turn" : "more than one turn";
    return [
      {
        code: "unjoined_labels",
        level: labels[status] > USUAL_SHARE * labelled ? "problem" : "note",
        seen: `${plural(labels[status], "label has", "labels have")} a reference that names ${fault}${examples}.`,
        fix: `A reference is a response id, a tool-call id, a trace id, or a key that one turn was given by sight.context() or the proxy's key header.${here} Labels must go to the same store as their turns.`,
      },
    ];
  });
}

function ambiguous(turns: number): Finding[] {
  if (turns === 0) return [];
  return [
    {
      code: "unjoined_labels",
      level: "note",
      seen: `In ${plural(turns, "turn")} a label gives a name that fits several tools, and so scores nothing.`,
      fix: "Send it again with the tool's full name. Its receipt, and the turn's label in turns(), list the candidates.",
    },
  ];
}

function quoted(references: string[]): string {
  return some(references.map((reference) => JSON.stringify(reference)));
}
