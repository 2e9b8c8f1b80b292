import { DAY, HOUR } from "../../src/measure/time.js";
import { CHECK_NAMES } from "../../src/watch/checks.js";
import { MINUTE, TARGET, World } from "./world.js";

/** The checks whose alerts page, in the order of their rules. A test holds these and the times below to the rules. */
export const PAGING = [
  "server_tools",
  "searching",
  "retrieval_recall",
  "selection_accuracy",
  "tool_recall",
  "tool_selection",
];
export const RULE = { forMinutes: 1, keepFiringMinutes: 30, holdAt: 0.5 };
/** For one scrape and one evaluation of the rules, each every 30 seconds. */
const LAG = MINUTE;

/** To save time, a long run looks less often at a check while its evidence is far from the bar. */
function minutesToNextLook({ check, evidence }, duration) {
  if (evidence >= 0.6) return 1;
  const quick = check === "retrieval_recall" || check === "selection_accuracy" || check === "server_tools";
  return duration <= 2 * DAY ? (quick ? 1 : 5) : quick ? 5 : 15;
}

/** Runs the world for a while, as the rules would watch it, and yields each alert as it starts to fire. */
export function* alerts(world, duration, checks = CHECK_NAMES) {
  const states = new Map();
  const nextLook = new Map();
  for (const end = world.now + duration; world.now < end; world.advance(MINUTE)) {
    const due = checks.filter((check) => (nextLook.get(check) ?? 0) <= world.now);
    for (const finding of due.length > 0 ? world.findings(due) : []) {
      const { check, evidence, change } = finding;
      const state = states.get(check);
      nextLook.set(check, world.now + minutesToNextLook(finding, duration) * MINUTE);
      if (evidence >= (state?.firing ? RULE.holdAt : 1)) {
        const since = state?.since ?? world.now;
        const firing = world.now - since >= RULE.forMinutes * MINUTE;
        states.set(check, { since, firing, lastTrue: world.now });
        if (firing && !state?.firing) yield { check, change, at: world.now + LAG };
      } else if (!state?.firing || world.now - state.lastTrue > RULE.keepFiringMinutes * MINUTE) states.delete(check);
    }
  }
}

export const INCIDENTS = {
  "recall falls from 90% to 75%": {
    within: 60,
    checks: PAGING,
    begin: (world) => (world.missRate = (_tool, usual) => usual + (1 - usual) / 6),
  },
  "one tool with 5% of traffic falls from 94% to 61%": {
    within: 360,
    checks: PAGING,
    suspect: TARGET,
    begin: (world) => (world.missRate = (tool, usual) => (tool === TARGET ? 0.39 : usual)),
  },
  "a server vanishes, with no labels": {
    within: 15,
    checks: ["server_tools"],
    suspect: "server7",
    noLabels: true,
    begin: (world) => (world.without = "server7"),
  },
};

/** A world with nine quiet days behind it. Runs take their onsets evenly from the hours of the day. */
export function warmedUp({ run, runs, corrected, firstSeed }) {
  const world = new World({ seed: firstSeed + run, corrected });
  world.advance(9 * DAY + Math.floor(((run + 0.5) / runs) * 1440 + world.random.next() * 5) * MINUTE);
  return world;
}

/** Minutes from the onset to the first page that names the right suspect, for each run; Infinity after two days. */
export function minutesToPage({ checks, suspect, noLabels, begin }, { corrected, runs, firstSeed }) {
  return Array.from({ length: runs }, (_, run) => {
    const world = warmedUp({ run, runs, firstSeed, corrected: noLabels ? 0 : corrected });
    const onset = world.now;
    begin(world);
    for (const { change, at } of alerts(world, 2 * DAY, checks)) {
      if (!suspect || change.suspect.name === suspect) return (at - onset) / MINUTE;
    }
    return Infinity;
  }).sort((a, b) => a - b);
}

/** The alerts of 30 days in which nothing goes wrong, from a store's first minute, with a batch review every week. */
export function quietMonth(seed, corrected) {
  const world = new World({ seed, corrected });
  const fired = [];
  for (const days of [7, 7, 7, 7, 2]) {
    fired.push(...alerts(world, days * DAY + (days === 2 ? -40 : 10) * HOUR));
    // A reviewer goes through the very latest failures, and an old backlog is sent in as if users had just said so.
    world.review({ count: 500, age: 0, source: "reviewer" });
    world.review({ count: 500, age: 2 * DAY, source: "user" });
  }
  return fired;
}

export const quantile = (sorted, share) => sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))];
