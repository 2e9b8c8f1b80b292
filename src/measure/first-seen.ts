import { type CountName, subjectOf, type Tally, type Total } from "./tally.js";

/** What rests on a verdict, and so is counted once for each basis that holds the turn. */
const BY_BASIS = new Set<CountName>(["outcome", "steered", "noTool", "lookalike"]);
const PLAIN = new Set<CountName>([
  "turns",
  "signal",
  "exchanges",
  "failures",
  "removedToolFailures",
  "skippedBlocks",
  "tokens",
]);

/** A tally as counters see it. Here `evidence` names a basis: `known` is labelled, and `none` is assumed or no basis. */
export function asCounters({ slice, counts }: Tally): Total[] {
  const base = { ...slice, mode: "", catalogue: "" };
  // A partial turn may yet become part of another, and would then have been counted twice.
  if (slice.probe || counts.some(([name, subject]) => name === "signal" && subject === "partialTurns")) return [];
  return counts.flatMap(([name, subject, value]): Total[] => {
    // A turn that newer definitions tally is still the same turn.
    const total: Total = { ...base, evidence: "none", name, subject: name === "turns" ? "" : subject, value };
    if (BY_BASIS.has(name) && slice.evidence === "known") return [total, { ...total, evidence: "known" }];
    return BY_BASIS.has(name) || PLAIN.has(name) ? [total] : [];
  });
}

/**
 * A counter cannot take anything back. So a turn adds only what exceeds all that it was counted for before, and
 * remembers what it was counted for in excess, in case a label is withdrawn and sent again.
 */
export function advance(before: Total[], now: Total[]): { firstSeen: Total[]; overcounted: Total[] } {
  const keyOf = ({ evidence, name, subject }: Total): string => subjectOf(evidence, name, subject);
  const highest = new Map(before.toSorted((a, b) => a.value - b.value).map((total) => [keyOf(total), total]));
  const current = new Map(now.map((total) => [keyOf(total), total.value]));
  return {
    firstSeen: now
      .map((total) => ({ ...total, value: total.value - (highest.get(keyOf(total))?.value ?? 0) }))
      .filter(({ value }) => value > 0),
    overcounted: [...highest.values()].filter((total) => total.value > (current.get(keyOf(total)) ?? 0)),
  };
}
