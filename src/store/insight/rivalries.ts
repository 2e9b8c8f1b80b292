import { Totals } from "../../measure/figures.js";
import { compareText } from "../../measure/order.js";
import { partsOf, type Total } from "../../measure/tally.js";

/** Turns that needed one tool, in which another got ahead of it. `""` is no tool. */
export interface Rivalry {
  wanted: string;
  got: string;
  /** The other was called in its place. */
  called: number;
  /** The other was ranked first by the search. */
  rankedFirst: number;
}

/** One turn is often counted both ways, so the two counts do not add up. */
export function weightOf({ called, rankedFirst }: Rivalry): number {
  return Math.max(called, rankedFirst);
}

/** By the subject of the pair, worst first. */
export function rivalriesIn(all: Total[]): Map<string, Rivalry> {
  const totals = new Totals(all);
  const [called, rankedFirst] = [new Map(totals.ranking("confusion")), new Map(totals.ranking("lookalikePair"))];
  const pairs = [...new Set([...called.keys(), ...rankedFirst.keys()])].flatMap((pair): [string, Rivalry][] => {
    const [wanted = "", got = ""] = partsOf(pair);
    const counts = { called: called.get(pair) ?? 0, rankedFirst: rankedFirst.get(pair) ?? 0 };
    return wanted === got ? [] : [[pair, { wanted, got, ...counts }]];
  });
  return new Map(pairs.sort(([a, one], [b, other]) => weightOf(other) - weightOf(one) || compareText(a, b)));
}
