import { sum } from "../../measure/collections.js";
import { type Rate, rateOf } from "../../measure/rate.js";
import type { Watched } from "../../measure/watched.js";
import type { Point } from "../../watch/change.js";
import type { History } from "../../watch/detect.js";
import { commonest } from "../../watch/overview.js";
import { Reading, type Share } from "../../watch/readings.js";
import { absences } from "../../watch/servers.js";
import { SECTION, selectSections } from "../rollups.js";
import type { Db } from "../schema.js";
import type { Selection } from "../store.js";
import { type Trend, trendOf } from "./bases.js";
import { type Axis, type Span, selectSeries } from "./series.js";

const MODELS = 8;

export interface Sides<T> {
  before: T;
  after: T;
}

/** What a check watches, on each side of an onset and over time. */
export interface Gauge extends Sides<Rate | undefined> {
  trend: Trend;
  /** The tool or server that it is of. */
  of?: string;
  models?: ({ name: string } & Sides<Rate>)[];
}

export interface GaugeRequest {
  selection: Selection;
  spans: Sides<Span>;
  axis: Axis;
}

export function bothSides<T, U>({ before, after }: Sides<T>, map: (side: T) => U): Sides<U> {
  return { before: map(before), after: map(after) };
}

function rateOfShare({ trials, events }: Share = { trials: 0, events: 0 }, inverted = false): Rate {
  const hits = inverted ? trials - events : events;
  return rateOf([
    { hits: 1, total: 1, turns: hits },
    { hits: 0, total: 1, turns: trials - hits },
  ]);
}

async function selectReadings(
  db: Db,
  { selection, spans, axis }: GaugeRequest,
): Promise<Sides<Reading> & { series: Reading[] }> {
  const read = async (span: Span): Promise<Reading> =>
    new Reading(span, await selectSections(db, { ...selection, ...span }, [SECTION.watched]));
  const buckets = await selectSeries(db, selection, axis, {
    section: SECTION.watched,
    names: ["trials", "events", "lists"],
  });
  const series = buckets.map((bucket) => new Reading(bucket, bucket.totals));
  return { before: await read(spans.before), after: await read(spans.after), series };
}

/** Of several shares that a check watches, the one with the most extra events. */
export async function watchedGauge(
  db: Db,
  request: GaugeRequest,
  watched: readonly Watched[],
  inverted: boolean,
): Promise<Gauge & { watched: Watched }> {
  const readings = await selectReadings(db, request);
  const { before, after, series } = readings;
  const [what = "miss"] = watched.toSorted(
    (a, b) => extraEvents(before.all(b), after.all(b)) - extraEvents(before.all(a), after.all(a)),
  );
  const trials = [before, after].flatMap((side) => [...side.by(what, "model")]);
  const models = commonest(
    trials.map(([name, share]) => [name, share.trials]),
    MODELS,
  );
  return {
    ...bothSides(readings, (side) => rateOfShare(side.all(what), inverted)),
    trend: trendOf(request.axis, series, (reading) => rateOfShare(reading.all(what), inverted)),
    models: models.map((name) => ({
      name,
      ...bothSides(readings, (side) => rateOfShare(side.by(what, "model").get(name), inverted)),
    })),
    watched: what,
  };
}

function extraEvents(before: Share, after: Share): number {
  return after.events - (after.trials * before.events) / Math.max(1, before.trials);
}

/** The share of turns that had a server's tools: the suspect's, or else those of the server that lost the most. */
export async function serverGauge(
  db: Db,
  request: GaugeRequest,
  sizesOf: History["sizesOf"],
  suspect: string | undefined,
): Promise<Gauge> {
  const { before, after, series } = await selectReadings(db, request);
  const loss = ([was, is]: Point[]): number => (was && is ? extraEvents(was, is) : 0);
  const [[of, points] = []] = absences([before, after, ...series], sizesOf)
    .filter(([server, each]) => (suspect === undefined ? loss(each) > 0 : server === suspect))
    .sort(([, a], [, b]) => loss(b) - loss(a));
  const rateAt = (index: number, { lists }: Reading): Rate =>
    rateOfShare(points?.[index] ?? { trials: sum(lists.values()), events: 0 }, true);
  return {
    of,
    before: rateAt(0, before),
    after: rateAt(1, after),
    trend: trendOf(request.axis, series, (reading) => rateAt(series.indexOf(reading) + 2, reading)),
  };
}
