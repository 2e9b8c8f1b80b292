import { groupBy } from "../../measure/collections.js";
import type { Sample } from "../../measure/estimate.js";
import { estimateOf } from "../../measure/estimate.js";
import { type Figures, figuresOf, onBasis } from "../../measure/figures.js";
import { timeAt } from "../../measure/order.js";
import type { Rate } from "../../measure/rate.js";
import { isMeasured } from "../../measure/report.js";
import type { Total } from "../../measure/tally.js";
import { SECTION } from "../rollups.js";
import { selectDraws } from "../samples.js";
import type { Selection } from "../store.js";
import type { Workspace } from "../workspace.js";
import { type Axis, type Span, selectSeries } from "./series.js";

/** The best first. */
export const BASES = ["estimated", "assumed", "labelled"] as const;
export type BasisName = (typeof BASES)[number];

/** `null`: not measured. */
export type OnBases<T> = Record<BasisName, T | null>;

export interface Point extends Span {
  rate: Rate;
}

export interface Trend {
  axis: Axis;
  /** A part of the axis in which nothing is measured has no point. */
  points: Point[];
}

/** Until some label says what a turn needed, the assumed rates are 100% by construction, and so are withheld. */
export function figuresOnBases(totals: Total[], sample: Sample, top: number): OnBases<Figures> {
  return { estimated: estimateOf(sample, top), ...unaudited(totals, top) };
}

function unaudited(totals: Total[], top: number): Omit<OnBases<Figures>, "estimated"> {
  if (!isMeasured(totals)) return { assumed: null, labelled: null };
  return { assumed: figuresOf(totals, top), labelled: figuresOf(onBasis(totals, "labelled"), top) };
}

export function mapBases<T, U>(bases: OnBases<T>, map: (value: T) => U | undefined): OnBases<U> {
  const each = (value: T | null): U | null => (value === null ? null : (map(value) ?? null));
  return { estimated: each(bases.estimated), assumed: each(bases.assumed), labelled: each(bases.labelled) };
}

/** The rates of each part of an axis: those of all traffic, and of one tool if that is given. */
export async function selectFigureSeries(
  workspace: Workspace,
  selection: Selection,
  axis: Axis,
  basis: BasisName,
  tool?: string,
): Promise<(Span & { figures: Figures })[]> {
  const { db } = workspace;
  const audited = basis === "estimated";
  const names = ["rate", "outcome", "unanswered"] as const;
  const section = audited ? SECTION.audited : SECTION.summary;
  const buckets = await selectSeries(db, selection, axis, { section, names: [...names] });
  if (tool !== undefined) {
    const section = audited ? SECTION.audited : SECTION.byTool;
    buckets.push(...(await selectSeries(db, selection, axis, { section, names: ["toolRate"], tool })));
  }
  const startOf = (time: number): number => Math.floor(time / axis.step) * axis.step;
  const totals = groupBy(buckets, ({ from }) => from);
  const drawn = audited ? await selectDraws(workspace, { ...selection, from: axis.from, to: axis.to }) : [];
  const draws = groupBy(drawn, ({ position }) => startOf(timeAt(position)));

  return [...new Set([...totals.keys(), ...draws.keys()])]
    .sort((a, b) => a - b)
    .flatMap((from) => {
      const own = totals.get(from)?.flatMap((bucket) => bucket.totals) ?? [];
      const figures = audited
        ? estimateOf({ known: own, draws: draws.get(from) ?? [], inFull: false }, Infinity)
        : unaudited(own, Infinity)[basis];
      return figures ? [{ from, to: from + axis.step, figures }] : [];
    });
}

export function trendOf<T extends Span>(axis: Axis, series: T[], rateIn: (part: T) => Rate | undefined): Trend {
  const points = series.flatMap((part) => {
    const rate = rateIn(part);
    return rate && rate.value !== null ? [{ from: part.from, to: part.to, rate }] : [];
  });
  return { axis, points };
}
