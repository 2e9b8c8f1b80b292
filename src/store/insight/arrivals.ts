import { sum } from "../../measure/collections.js";
import { compareText } from "../../measure/order.js";
import type { Span } from "./series.js";

/** A value takes over once it has this share of the turns, and can do so again only after falling below the next. */
const LEADS = 0.5;
const GONE = 0.05;
/** One that has this share from the start is part of the mix. */
const MIXED_IN = 0.15;
const WINDOW_TURNS = { least: 3, most: 20 };
/** More values than this for each that took over, and they go with the user and not with deploys. */
const VALUES_PER_CHANGE = 8;
const FEW = 12;

/** How many turns of a span had each catalogue, model or prompt. */
export interface Mix extends Span {
  turns: Map<string, number>;
}

export interface Arrival {
  value: string;
  /** The bucket in which it began. */
  began: Span;
  /** The commonest value before it. */
  previous: string;
  /** Times just before which turns with the one, and with the other, were common. */
  ledUntil: number;
  previousUntil: number;
}

interface Window extends Mix {
  buckets: Mix[];
  total: number;
}

/**
 * The moments at which a new value took over most of the traffic. `undefined` where the values differ from user to
 * user, so that none of that means anything.
 */
export function arrivalsIn(buckets: Mix[]): Arrival[] | undefined {
  const windows = windowsOf(buckets);
  const [first] = windows;
  if (!first) return [];
  const standing = new Set([...first.turns.keys()].filter((value) => shareOf(value, first) >= MIXED_IN));
  const arrivals: Arrival[] = [];
  for (const [index, window] of windows.entries()) {
    for (const value of standing) if (shareOf(value, window) < GONE) standing.delete(value);
    const value = commonestIn(window);
    if (standing.has(value) || shareOf(value, window) <= LEADS) continue;
    standing.add(value);
    const lastWithout = windows.findLastIndex((each, place) => place < index && shareOf(value, each) < GONE);
    const before = windows[Math.max(0, lastWithout)] ?? first;
    // It may have begun at the very end of the last window in which it was rare.
    const rising = windows.slice(Math.max(0, lastWithout), index + 1).flatMap((each) => each.buckets);
    const sure = rising.findIndex(({ from, turns }) => from >= before.to && turns.has(value));
    const start = rising.findLastIndex(({ turns }, place) => place < sure && !turns.has(value)) + 1;
    const { from, to } = rising[start] ?? window;
    const previous = commonestIn(before);
    arrivals.push({ value, began: { from, to }, previous, ledUntil: window.to, previousUntil: before.to });
  }

  const values = new Set(buckets.flatMap(({ turns }) => [...turns.keys()])).size;
  const led = sum(windows.map((window) => window.turns.get(commonestIn(window)) ?? 0));
  const isScattered = values > VALUES_PER_CHANGE * (arrivals.length + 1) && led < LEADS * sum(windows.map(totalOf));
  const isRestless = arrivals.length > FEW && arrivals.length > windows.length / 4;
  return isScattered || isRestless ? undefined : arrivals;
}

/** Joins neighbouring buckets until each holds enough turns for a share to mean something. */
function windowsOf(buckets: Mix[]): Window[] {
  const size = Math.min(WINDOW_TURNS.most, Math.max(WINDOW_TURNS.least, sum(buckets.map(totalOf)) / 10));
  const windows: Window[] = [];
  for (const bucket of buckets) {
    let open = windows.at(-1);
    if (!open || open.total >= size) {
      open = { from: bucket.from, to: bucket.to, turns: new Map(), buckets: [], total: 0 };
      windows.push(open);
    }
    for (const [value, turns] of bucket.turns) open.turns.set(value, (open.turns.get(value) ?? 0) + turns);
    open.buckets.push(bucket);
    open.total += totalOf(bucket);
    open.to = bucket.to;
  }
  return windows.filter(({ total }) => total >= WINDOW_TURNS.least);
}

function totalOf({ turns }: Mix): number {
  return sum(turns.values());
}

function shareOf(value: string, { turns, total }: Window): number {
  return (turns.get(value) ?? 0) / total;
}

function commonestIn({ turns }: Mix): string {
  return [...turns].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]))[0]?.[0] ?? "";
}
