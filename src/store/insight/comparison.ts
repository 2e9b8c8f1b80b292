import { type Figures, misses, type Rates, recordOf, Totals } from "../../measure/figures.js";
import { RATES, type Total } from "../../measure/tally.js";
import { OUTCOMES, type Outcome } from "../../measure/verdict.js";
import { type ExtraMisses, extraMisses } from "../../watch/overview.js";
import { selectTotals } from "../rollups.js";
import { selectSample } from "../samples.js";
import type { Selection } from "../store.js";
import type { Workspace } from "../workspace.js";
import { figuresOnBases, mapBases, type OnBases } from "./bases.js";
import { bothSides, type Sides } from "./gauge.js";
import { type Rivalry, rivalriesIn, weightOf } from "./rivalries.js";
import type { Span } from "./series.js";

const ROWS = 6;
/** A row takes this many extra misses, and this share of the worst row's. */
const NOTICEABLE = { misses: 0.5, share: 0.1 };

export interface Side {
  totals: Total[];
  figures: OnBases<Figures>;
  turns: number;
}

export type Loser = ExtraMisses & Sides<Rates | undefined>;
export type Taker = Rivalry & { before?: Rivalry; extra: number };

/** Two spans side by side. The lists are worst first, and on the assumed basis, where all counts are of real turns. */
export interface Comparison {
  turns: Sides<number>;
  rates: Sides<OnBases<Rates>>;
  /** Misses beyond those that the rates before would give. Absent until both sides are measured. */
  extra?: Record<"search" | "pick", number>;
  outcomes: ({ outcome: Outcome; extra: number } & Sides<number>)[];
  losers: Record<"tool" | "server", Loser[]>;
  takers: Taker[];
}

export async function selectSide(workspace: Workspace, selection: Selection, span: Span): Promise<Side> {
  const within = { ...selection, ...span };
  const totals = await selectTotals(workspace.db, within, true);
  const figures = figuresOnBases(totals, await selectSample(workspace, within), Infinity);
  return { totals, figures, turns: new Totals(totals).count("turns") };
}

/** `victim` puts the takers of one tool's requests first. */
export function compare(sides: Sides<Side>, victim?: string): Comparison {
  const { before, after } = bothSides(sides, ({ figures }) => figures.assumed);
  const scale = sides.after.turns / Math.max(1, sides.before.turns);
  const common = {
    turns: bothSides(sides, ({ turns }) => turns),
    rates: bothSides(sides, ({ figures }) => mapBases(figures, (each) => recordOf(RATES, (rate) => each[rate]))),
    takers: takersOf(sides, scale, victim),
  };
  if (!before || !after) return { ...common, outcomes: [], losers: { tool: [], server: [] } };

  const extra = (rate: keyof Rates): number =>
    misses(after[rate]) - (1 - (before[rate].value ?? 1)) * after[rate].total;
  const outcomes = OUTCOMES.filter((outcome) => outcome !== "correct").map((outcome) => {
    const counts = bothSides({ before, after }, (side) => side.outcomes[outcome]);
    return { outcome, ...counts, extra: counts.after - scale * counts.before };
  });
  return {
    ...common,
    extra: { search: extra("retrievalRecall"), pick: extra("selectionAccuracy") },
    outcomes: outcomes.filter((row) => row.before + row.after > 0).sort((a, b) => b.extra - a.extra),
    losers: { tool: losersOf(before, after, "tool"), server: losersOf(before, after, "server") },
  };
}

export function losersOf(before: Figures, after: Figures, kind: "tool" | "server"): Loser[] {
  return noticeable(extraMisses(after.by[kind], before, kind), ({ search, pick }) => Math.max(search, pick))
    .slice(0, ROWS)
    .map((row) => ({
      ...row,
      ...bothSides({ before, after }, ({ by }) => by[kind].find(({ name }) => name === row.name)),
    }));
}

function noticeable<T>(rows: T[], extraOf: (row: T) => number): T[] {
  const most = rows.reduce((worst, row) => Math.max(worst, extraOf(row)), 0);
  return rows.filter((row) => extraOf(row) >= Math.max(NOTICEABLE.misses, NOTICEABLE.share * most));
}

function takersOf(sides: Sides<Side>, scale: number, victim: string | undefined): Taker[] {
  const { before, after } = bothSides(sides, ({ totals }) => rivalriesIn(totals));
  const takers = [...after]
    .map(([pair, rivalry]) => {
      const was = before.get(pair);
      return { ...rivalry, before: was, extra: weightOf(rivalry) - scale * (was ? weightOf(was) : 0) };
    })
    .filter(({ got }) => got !== "");
  return noticeable(takers, ({ extra }) => extra)
    .sort((a, b) => Number(b.wanted === victim) - Number(a.wanted === victim) || b.extra - a.extra)
    .slice(0, ROWS);
}
