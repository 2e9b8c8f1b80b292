/** A simulated agent whose truth is known. Its turns go through the product's reader, tallies, draw and estimate. */
import { assess } from "../../src/measure/assessment.js";
import { Lottery, poolOf } from "../../src/measure/audit.js";
import { auditedTally, awaitsAnswer, estimateOf, summariseAudits } from "../../src/measure/estimate.js";
import { ratesOf } from "../../src/measure/figures.js";
import { tallyTurn } from "../../src/measure/scoring.js";
import { sumTotals } from "../../src/measure/tally.js";
import { assembleTurn, endedEmptyHanded } from "../../src/measure/turn.js";
import { Interpreter } from "../../src/providers/interpreter.js";
import { routeOf } from "../../src/providers/readers.js";
import { BM25, DONE, deferred, message, search, URLS, use } from "../support/traffic.js";
import { seeded } from "../watch/world.js";

const PICKS_WELL = 0.9;
/** When no needed tool is found, the model gives up this often, and otherwise calls the first result. */
const GIVES_UP = 0.5;
const [SEARCHES_NEEDLESSLY, CALLS_NEEDLESSLY] = [0.4, 0.3];
const CONFIRMS = 0.005;
const THUMBS_DOWN = 0.03;
const KEPT = new Set(["rate", "outcome", "signal", "labelSource"]);

/** What the model does with a request: `{ expected, found }` becomes `{ expected, found?, called }`. */
function behave({ expected, found }, random) {
  if (expected.length === 0) {
    if (random() > SEARCHES_NEEDLESSLY) return { expected, called: [] };
    return { expected, found, called: random() < CALLS_NEEDLESSLY ? found.slice(0, 1) : [] };
  }
  const called = expected.filter((name) => found.includes(name) && random() < PICKS_WELL);
  if (called.length > 0 || random() < GIVES_UP) return { expected, found, called };
  return { expected, found, called: found.filter((name) => !expected.includes(name)).slice(0, 1) };
}

function trafficOf({ expected, found, called }) {
  const tools = [BM25, ...[...new Set([...expected, ...(found ?? [])])].map((name) => deferred(name))];
  const blocks = [...(found ? search(found) : []), ...(called.length > 0 ? called.map((name) => use(name)) : [DONE])];
  return { request: { model: "m", tools, messages: [{ role: "user", content: "Help." }] }, response: message(blocks) };
}

const interpreter = new Interpreter({ searchTools: [], keep: () => undefined });
const route = routeOf("POST", URLS["anthropic.messages"]);
const shapes = new Map();

/** A turn's tally under each label that it can get. Turns that differ only in their tools' names share one. */
function shapeOf({ expected, found, called }) {
  const names = [...new Set([...expected, ...(found ?? [])])];
  const numbered = (list) => list?.map((name) => `tool_${names.indexOf(name)}`);
  const turn = { expected: numbered(expected), found: numbered(found), called: numbered(called) };
  const key = JSON.stringify(turn);
  if (shapes.has(key)) return shapes.get(key);

  const { request, response } = trafficOf(turn);
  const asked = interpreter.ask(route, JSON.stringify(request), { agent: "a" }, 0);
  const { exchange, lists } = interpreter.conclude(asked, route, { body: response, streamed: false });
  const record = assembleTurn([exchange], () => lists[0].catalogue);
  const tally = (source?, claim?) => {
    const labels = source ? [{ id: "l", reference: "r", position: 1, source, ...claim }] : [];
    const { slice, counts } = tallyTurn(record, assess(record, labels));
    return { slice: { ...slice, catalogue: "", mode: "" }, counts: counts.filter(([name]) => KEPT.has(name)) };
  };
  const [user, reviewer] = ["user", "reviewer"].map((source) => tally(source, { expected: turn.expected }));
  const failed = !user.counts.some(([name, subject]) => name === "outcome" && subject === "correct");
  const kind = endedEmptyHanded(record) ? "emptyHanded" : "other";
  return shapes.set(key, { kind, failed, none: tally(), thumbsDown: tally("user", {}), user, reviewer }).get(key);
}

/** The turns that an agent may have, given its users' requests. */
export function agentFor(requests) {
  const random = seeded("agent").next;
  return Array.from({ length: 30_000 }, (_, index) => shapeOf(behave(requests[index % requests.length], random)));
}

function totalsOf(tallies) {
  const times = new Map();
  for (const tally of tallies) times.set(tally, (times.get(tally) ?? 0) + 1);
  return sumTotals(
    [...times].flatMap(([{ slice, counts }, turns]) =>
      counts.map(([name, subject, value]) => ({
        agent: "a",
        evidence: slice.evidence,
        name,
        subject,
        value: value * turns,
      })),
    ),
  );
}

const rates = (tallies) => ratesOf(totalsOf(tallies).filter(({ name }) => name === "rate"));

/**
 * `corrected` of the failures get a correction, and `late` of those come only after the first audit. Reviewers skip
 * `skipped` of the failures, and no success. Each of `audits` is a count, drawn after an equal share of the traffic.
 */
export function run(agent, seed, { turns: size = 2000, corrected, late = 0, skipped = 0, audits: counts = [150] }) {
  const random = seeded(seed).next;
  const turns = Array.from({ length: size }, (_, position) => {
    const shape = agent[Math.floor(random() * agent.length)];
    const luck = random();
    const reacts = shape.failed ? luck < corrected : luck < CONFIRMS;
    const eventual = reacts ? shape.user : shape.failed && luck > 1 - THUMBS_DOWN ? shape.thumbsDown : shape.none;
    return { id: `${position}`, position, agent: "a", shape, eventual, tally: random() < late ? shape.none : eventual };
  });

  const audits = [];
  for (const [index, count] of counts.entries()) {
    const frame = { from: 0, to: Math.round((size * (index + 1)) / counts.length) };
    const lottery = new Lottery(audits, `${seed}`, 4 * count);
    for (const turn of turns.slice(0, frame.to)) {
      if (!turn.stratum && turn.tally === turn.shape.user && lottery.thresholdOf(turn) === 0) turn.stratum = "known";
      if (turn.stratum !== "known") lottery.enter(turn, turn.shape.kind, turn.stratum !== undefined);
    }
    let [taken, waiting] = [0, 0];
    for (const { position, kind } of lottery.order()) {
      const turn = turns[position];
      const awaits = awaitsAnswer(turn.tally);
      if (awaits && waiting++ === count) break;
      Object.assign(turn, { stratum: kind, audit: index + 1 });
      if (awaits && !(turn.shape.failed && random() < skipped)) turn.tally = turn.shape.reviewer;
      taken++;
    }
    audits.push({ number: index + 1, frame, ...lottery.result(taken) });
    for (const turn of turns.slice(0, frame.to)) if (turn.tally !== turn.shape.reviewer) turn.tally = turn.eventual;
  }

  const audited = new Map([...new Set(turns.map(({ tally }) => tally))].map((tally) => [tally, auditedTally(tally)]));
  const sample = {
    known: totalsOf(turns.filter(({ stratum }) => stratum === "known").map(({ tally }) => audited.get(tally))),
    draws: turns.filter(({ audit }) => audit).map((turn) => ({ ...turn, pool: poolOf(turn, audits) })),
    inFull: false,
  };
  // What the other two bases would say with no audit.
  const tallies = turns.map(({ eventual }) => eventual);
  return {
    truth: rates(turns.map(({ shape }) => shape.user)),
    labelled: rates(tallies.filter(({ slice }) => slice.evidence === "known")),
    assumed: rates(tallies),
    estimated: estimateOf(sample, 0),
    forecast: (precision) => summariseAudits(sample, size, precision).reviewsNeeded,
  };
}

/** Over many runs, for one rate: the mean on each basis, and how the estimate's interval did. */
export function summarise(runs, rate) {
  const mean = (read) => runs.reduce((total, each) => total + read(each), 0) / runs.length;
  const widths = runs.map(({ estimated }) => estimated[rate].high - estimated[rate].low);
  return {
    ...Object.fromEntries(
      ["truth", "labelled", "assumed", "estimated"].map((basis) => [basis, mean((each) => each[basis][rate].value)]),
    ),
    covered: mean(({ truth, estimated }) =>
      Number(estimated[rate].low <= truth[rate].value && truth[rate].value <= estimated[rate].high),
    ),
    width: widths.reduce((a, b) => a + b) / runs.length,
    widest: Math.max(...widths),
  };
}
