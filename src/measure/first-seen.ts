import { type CountName, type Tally, type Total } from "./tally.js";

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
  // A partial turn may yet become part of another, and would then have been counted twice.
  if (slice.probe || counts.some(({ 0: name, 1: subject }) => name === "signal" && subject === "partialTurns"))
    return [];
  const { agent, model } = slice;
  const totals: Total[] = [];
  for (const { 0: name, 1: given, 2: value } of counts) {
    if (!BY_BASIS.has(name) && !PLAIN.has(name)) continue;
    // A turn that newer definitions tally is still the same turn.
    const subject = name === "turns" ? "" : given;
    // For speed: a spread would take a fifth of a write's time.
    const total: Total = {
      agent,
      model,
      mode: "",
      catalogue: "",
      evidence: "none",
      probe: false,
      name,
      subject,
      value,
    };
    totals.push(total);
    if (BY_BASIS.has(name) && slice.evidence === "known") totals.push({ ...total, evidence: "known" });
  }
  return totals;
}

/**
 * A counter cannot take anything back. So a turn adds only what exceeds all that it was counted for before, and
 * remembers what it was counted for in excess, in case a label is withdrawn and sent again.
 */
export function advance(before: Total[], now: Total[]): { firstSeen: Total[]; overcounted: Total[] } {
  if (before.length === 0) return { firstSeen: now.filter(({ value }) => value > 0), overcounted: [] };
  // A turn has a dozen counters, which are quicker to search than to key.
  const most = (totals: Total[], { evidence, name, subject }: Total): Total | undefined =>
    totals.reduce<Total | undefined>(
      (best, it) =>
        it.name === name && it.subject === subject && it.evidence === evidence && it.value >= (best?.value ?? 0)
          ? it
          : best,
      undefined,
    );
  const firstSeen: Total[] = [];
  for (const total of now) {
    const value = total.value - (most(before, total)?.value ?? 0);
    if (value > 0) firstSeen.push(value === total.value ? total : { ...total, value });
  }
  const isExcess = (total: Total): boolean =>
    total.value > (most(now, total)?.value ?? 0) && most(before, total) === total;
  return { firstSeen, overcounted: before.filter(isExcess) };
}
