import { groupBy } from "../measure/collections.js";
import { type Basis, onBasis, type Rates, ratesOf } from "../measure/figures.js";
import { compareText } from "../measure/order.js";
import { isMeasured } from "../measure/report.js";
import type { Total } from "../measure/tally.js";
import type { Summary } from "../store/store.js";
import { MAX_SOURCES, OTHER } from "./counters.js";

const HOUR = 3_600_000;
export const WINDOWS = [
  { name: "1h", milliseconds: HOUR },
  { name: "1d", milliseconds: 24 * HOUR },
  { name: "7d", milliseconds: 7 * 24 * HOUR },
];
export const BASES: Basis[] = ["labelled", "assumed"];

/** The store's rates for one agent, basis and window. */
export interface RateView {
  labels: { agent: string; basis: Basis; window: string };
  rates: Rates;
  /** Some turn in the window has a label. */
  measured: boolean;
}

const views = new WeakMap<Summary, RateView[]>();

/** Worked out once for a scrape, however many metrics read it. */
export function rateViews(summary: Summary): RateView[] {
  const known = views.get(summary) ?? build(summary);
  views.set(summary, known);
  return known;
}

function build({ windows }: Summary): RateView[] {
  // By name, so that every replica keeps the same ones.
  const agents = [...new Set(windows.flat().map(({ agent }) => agent))].sort(compareText);
  const kept = new Set(agents.slice(0, MAX_SOURCES));
  const shown = (agent: string): string => (kept.has(agent) ? agent : OTHER);
  return WINDOWS.flatMap(({ name: window }, index) => {
    const byAgent = groupBy(windows[index] ?? [], ({ agent }) => shown(agent));
    return [...new Set(agents.map(shown))].flatMap((agent) => {
      const totals: Total[] = byAgent.get(agent) ?? [];
      const scores = totals.filter(({ name }) => name === "rate");
      const measured = isMeasured(totals);
      return BASES.map((basis) => ({
        labels: { agent, basis, window },
        rates: ratesOf(onBasis(scores, basis)),
        measured,
      }));
    });
  });
}
