import { setTimeout as sleep } from "node:timers/promises";
import { DAY, HOUR, MINUTE } from "../measure/time.js";
import { DEPLOY } from "./catalogue.js";
import { type Clock } from "./clock.js";
import type { Episode, Simulation } from "./simulation.js";

export const HISTORY_DAYS = 2;
/** Well within the two days in which the checks look for an onset. */
const DAYS_SINCE_DEPLOY = 1;
const HISTORY_TURNS = 480;
/** So few turns show a collapse beyond doubt only if users correct most failures. */
const CORRECTS = 0.75;
const BUSIEST_HOUR = 14;
const LIVE_PAUSE_MS = 1000;
/** Seconds where the history has minutes, so that whoever is watching sees feedback arrive. */
const LIVE_DELAY = [2000, 4 * MINUTE] as const;

export interface History {
  deployedAt: number;
  before: Episode[];
  after: Episode[];
}

/** Plays the days up to `end`, with the bad deploy in them. `clock` is the one that the toolsight reads. */
export async function fillHistory(
  simulation: Simulation,
  clock: Clock,
  { end = Date.now(), signal }: { end?: number; signal?: AbortSignal } = {},
): Promise<History> {
  const history: History = { deployedAt: end - DAYS_SINCE_DEPLOY * DAY, before: [], after: [] };
  simulation.habits = { ...simulation.habits, corrects: CORRECTS };
  for (const time of arrivals(end - HISTORY_DAYS * DAY, end, HISTORY_TURNS)) {
    if (signal?.aborted) return history;
    const deployed = time >= history.deployedAt;
    if (deployed) simulation.catalogue = DEPLOY.catalogue;
    history[deployed ? "after" : "before"].push(await clock.at(time, () => simulation.turn()));
  }
  // The order of arrival changes no figure, and one flush is faster than many.
  await simulation.sendFeedback(end);
  return history;
}

/** Keeps traffic and feedback coming until the signal. */
export async function runLive(simulation: Simulation, signal: AbortSignal): Promise<void> {
  simulation.habits = { ...simulation.habits, delay: LIVE_DELAY };
  while (!signal.aborted) {
    await simulation.turn();
    await simulation.sendFeedback();
    await sleep(LIVE_PAUSE_MS, undefined, { signal }).catch(() => undefined);
  }
}

/** Spreads `count` times over whole days, nine times as thickly in the local afternoon as at night. */
function arrivals(start: number, end: number, count: number): number[] {
  const minutes = (end - start) / MINUTE;
  const midnight = new Date(start).setHours(0, 0, 0, 0);
  const times: number[] = [];
  let expected = 0.5;
  for (let time = start; time < end; time += MINUTE) {
    const phase = (2 * Math.PI * (time - midnight - BUSIEST_HOUR * HOUR)) / DAY;
    expected += (count / minutes) * (1 + 0.8 * Math.cos(phase));
    while (times.length + 1 <= expected) times.push(time);
  }
  return times;
}
