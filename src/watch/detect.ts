import { sum } from "../measure/collections.js";
import { misses } from "../measure/figures.js";
import { compareText } from "../measure/order.js";
import { DAY } from "../measure/time.js";
import { LABEL_AGES, needsReports, type Watched } from "../measure/watched.js";
import { type Change, findChange, type Point, weigher } from "./change.js";
import { CHECK_NAMES, CHECKS, type Check, type CheckName } from "./checks.js";
import { type Estimates, estimatedChange } from "./estimates.js";
import { LOOKBACK, type Reading, type Share } from "./readings.js";
import { absences, type ServerSizes } from "./servers.js";

/** Less than this is the noise of any day, and is not worth describing. */
const NOTEWORTHY = 0.5;
/** Far past the bar, the number says nothing more and would flatten a chart. */
const MAX_EVIDENCE = 10;
/** A span with no report where this many were due is taken for an outage of the feedback, not for perfection. */
const REPORTS_DUE = 8;

/** One agent's recent past, oldest first. */
export interface History {
  traffic: Reading[];
  probes: Reading[];
  sizesOf: (lists: string) => ServerSizes | undefined;
  estimates?: Estimates;
}

export interface Finding {
  check: CheckName;
  /** At 1 or more, the change is real. */
  evidence: number;
  change?: Omit<Change, "evidence"> & {
    /** `all_turns`: the check needs no label. */
    basis: "assumed" | "probe" | "estimated" | "all_turns";
    suspect: { kind: Check["suspect"]; name: string };
  };
}

interface Candidate {
  change: Change;
  basis: NonNullable<Finding["change"]>["basis"];
  suspect: () => string;
}

/** Runs every check on one agent. Of corrections, probes and audits, the strongest evidence stands. */
export function detect(history: History, now: number, checks: CheckName[] = CHECK_NAMES): Finding[] {
  const reported = whileReporting(history.traffic);
  return checks.map((name): Finding => {
    const check: Check = CHECKS[name];
    const basis = check.suspect === "tool" ? "assumed" : "all_turns";
    const candidates =
      check.watched?.flatMap((what) => [
        ...candidatesIn(needsReports(what) ? reported : history.traffic, check, what, now, basis),
        ...candidatesIn(history.probes, check, what, now, "probe"),
      ]) ?? candidatesAmong(absences(history.traffic, history.sizesOf), check, now, basis);
    candidates.push(...estimatedCandidates(history.estimates, check));
    const [best] = candidates.sort((a, b) => clamp(b) - clamp(a) || b.change.events - a.change.events);
    const evidence = best ? clamp(best) : 0;
    if (!best || evidence < NOTEWORTHY) return { check: name, evidence };

    const { since, trials, events } = best.change;
    const told = (share: number): number => (check.inverted ? 1 - share : share);
    const [before, after] = [told(best.change.before), told(best.change.after)];
    const suspect = { kind: check.suspect, name: best.suspect() };
    return { check: name, evidence, change: { since, trials, events, before, after, basis: best.basis, suspect } };
  });
}

function estimatedCandidates(estimates: Estimates | undefined, { estimate: rate, bar }: Check): Candidate[] {
  const change = estimates && rate && estimatedChange(estimates, rate, bar);
  if (!change) return [];
  const tools = estimates.after?.by.tool ?? [];
  const suspect = (): string => tools.toSorted((a, b) => misses(b[rate]) - misses(a[rate]))[0]?.name ?? "unknown";
  return [{ change, basis: "estimated", suspect }];
}

function clamp({ change }: Candidate): number {
  return Math.min(change.evidence, MAX_EVIDENCE);
}

function candidatesIn(
  readings: Reading[],
  check: Check,
  what: Watched,
  now: number,
  basis: Candidate["basis"],
): Candidate[] {
  const weigh = weigher(LABEL_AGES.map((_, age) => sum(readings.map((reading) => reading.ages(what)[age] ?? 0))));
  const weighed = readings.flatMap((reading) => {
    const weights = weigh(Math.max(0, now - reading.to), now - reading.from);
    return weights ? [{ reading, ...weights }] : [];
  });
  const pointsOf = (shareOf: (reading: Reading) => Share | undefined): Point[] =>
    weighed.map(({ reading, weight, leastWeight }) => {
      const share = shareOf(reading);
      return { from: reading.from, trials: share?.trials ?? 0, events: share?.events ?? 0, weight, leastWeight };
    });

  if (check.per === "tool") {
    const recent = eventsBy(
      readings.filter(({ from }) => from >= now - LOOKBACK),
      what,
      "tool",
    );
    const tools = [...recent].filter(([, events]) => events >= check.bar.events * NOTEWORTHY).map(([tool]) => tool);
    const series = tools.map((tool) => [tool, pointsOf((reading) => reading.by(what, "tool").get(tool))] as const);
    return candidatesAmong(series, check, now, basis);
  }
  const change = findChange(
    pointsOf((reading) => reading.all(what)),
    now - LOOKBACK,
    check.bar,
  );
  const kind = check.suspect === "model" ? "model" : "tool";
  return change ? [{ change, basis, suspect: () => mostExtraEvents(readings, what, kind, change.since) }] : [];
}

function candidatesAmong(
  series: (readonly [name: string, points: Point[]])[],
  check: Check,
  now: number,
  basis: Candidate["basis"],
): Candidate[] {
  return series
    .toSorted(([a], [b]) => compareText(a, b))
    .flatMap(([name, points]) => {
      const change = findChange(points, now - LOOKBACK, check.bar);
      return change ? [{ change, basis, suspect: () => name }] : [];
    });
}

function eventsBy(readings: Reading[], what: Watched, kind: "tool" | "model"): Map<string, number> {
  const totals = new Map<string, number>();
  for (const reading of readings) {
    for (const [name, { events }] of reading.by(what, kind)) {
      if (events > 0) totals.set(name, (totals.get(name) ?? 0) + events);
    }
  }
  return totals;
}

/** The tool or model with the most events beyond its old share of the agent's trials. */
function mostExtraEvents(readings: Reading[], what: Watched, kind: "tool" | "model", since: number): string {
  const [before, after] = [readings.filter(({ from }) => from < since), readings.filter(({ from }) => from >= since)];
  const trials = (list: Reading[]): number => sum(list.map((reading) => reading.all(what).trials));
  const scale = trials(after) / trials(before);
  const usual = eventsBy(before, what, kind);
  const extra = [...eventsBy(after, what, kind)].map(([name, events]) => ({
    name,
    extra: events - scale * (usual.get(name) ?? 0),
  }));
  return extra.sort((a, b) => b.extra - a.extra || compareText(a.name, b.name))[0]?.name ?? "unknown";
}

/** Leaves out the times before corrections began and while they had stopped. Their return would look like a drop. */
function whileReporting(readings: Reading[]): Reading[] {
  const hasReports = (reading: Reading): boolean => reading.all("reports").events > 0;
  const first = readings.findIndex(hasReports);
  const opening = readings[first];
  if (!opening) return [];
  // Corrections may have begun at any moment within that first bucket.
  const since = readings.slice(first > 0 || opening.to - opening.from >= DAY ? first + 1 : first);
  const shares = since.filter(hasReports).map((reading) => reading.all("reports"));
  const rate = sum(shares.map(({ events }) => events)) / sum(shares.map(({ trials }) => trials));
  const last = since.findLastIndex(hasReports);
  // Silence up to now stays in: it may be the recovery.
  return since.filter(
    (reading, index) => index > last || hasReports(reading) || reading.all("reports").trials * rate < REPORTS_DUE,
  );
}
