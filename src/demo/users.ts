import { sum } from "../measure/collections.js";
import { HOUR, MINUTE } from "../measure/time.js";
import type { Answer } from "./agent.js";
import type { Random } from "./random.js";
import type { UserRequest } from "./requests.js";

export interface Habits {
  /** The shares of failures that get a correction naming the right tools, and that get only a thumbs-down. */
  corrects: number;
  thumbsDown: number;
  /** The share of successes that are confirmed. */
  confirms: number;
  /** The least and the most that feedback comes after its turn, in milliseconds. */
  delay: readonly [number, number];
}

export const HABITS: Habits = { corrects: 0.55, thumbsDown: 0.08, confirms: 0.08, delay: [2 * MINUTE, 4 * HOUR] };

export interface Feedback {
  kind: "correction" | "thumbs_down" | "confirmation";
  delay: number;
}

export function chooseRequest(requests: readonly UserRequest[], random: Random): UserRequest {
  let left = random.between(0, sum(requests.map(({ weight }) => weight)));
  const request = requests.find(({ weight }) => (left -= weight) < 0);
  if (!request) throw new RangeError("there is no request to choose");
  return request;
}

export function succeeded({ needs }: UserRequest, { called }: Answer): boolean {
  return needs.every((tool) => called.includes(tool)) && called.every((tool) => needs.includes(tool));
}

/** Most of the time, nothing. */
export function react(success: boolean, habits: Habits, random: Random): Feedback | undefined {
  const [soonest, latest] = habits.delay;
  // Even on a logarithmic scale: mostly soon, with a long tail.
  const delay = Math.round(soonest * (latest / soonest) ** random.next());
  const draw = random.next();
  if (success) return draw < habits.confirms ? { kind: "confirmation", delay } : undefined;
  if (draw < habits.corrects) return { kind: "correction", delay };
  return draw < habits.corrects + habits.thumbsDown ? { kind: "thumbs_down", delay } : undefined;
}
