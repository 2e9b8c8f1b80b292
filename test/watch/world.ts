import { hash } from "node:crypto";
import { assess } from "../../src/measure/assessment.js";
import { positionAt } from "../../src/measure/order.js";
import { tallyTurn } from "../../src/measure/scoring.js";
import { partsOf } from "../../src/measure/tally.js";
import { DAY, HOUR } from "../../src/measure/time.js";
import { assembleTurn } from "../../src/measure/turn.js";
import { LABEL_AGES } from "../../src/measure/watched.js";
import { Interpreter } from "../../src/providers/interpreter.js";
import { routeOf } from "../../src/providers/readers.js";
import { detect } from "../../src/watch/detect.js";
import { Reading, stretchesUntil } from "../../src/watch/readings.js";
import { serverSizes } from "../../src/watch/servers.js";
import { BM25, DONE, deferred, message, search, URLS, use } from "../support/traffic.js";

// A simulated agent whose true rates are known. Each kind of turn goes once through the product's reader, judge and
// tally; the tallies are then summed in memory as the store sums them, so that a month takes seconds.

export const MINUTE = 60_000;
export const EPOCH = Date.UTC(2026, 0, 1);
const WATCHED = new Set(["trials", "events", "toolTrials", "toolEvents", "lists"]);

const TOOLS = Array.from({ length: 60 }, (_, index) => `server${index % 10}__tool${index}`);
/** It has 5% of the turns and a recall of 94%. */
export const TARGET = TOOLS[3];
const NO_TOOL_SHARE = 0.1;
const zipf = TOOLS.map((tool, index) => (tool === TARGET ? 0 : 1 / (index + 2)));
const SHARES = zipf.map((weight) =>
  weight === 0 ? 0.05 : (weight * (0.95 - NO_TOOL_SHARE)) / zipf.reduce((a, b) => a + b),
);
/** From 82% to 98%, and 90% over all needs. */
const spread = TOOLS.map((_, index) => 0.1 + 0.08 * Math.sin(index * 2.4));
const missShare = (rates) =>
  rates.reduce((total, rate, index) => total + (TOOLS[index] === TARGET ? 0 : rate * SHARES[index]), 0);
const MISS_RATES = spread.map((rate, index) =>
  TOOLS[index] === TARGET ? 0.06 : (rate * (0.09 - 0.003)) / missShare(spread),
);

/** The traffic of a kind of turn. `fate` is what really became of the need. */
export function trafficOf({ tool, fate, without }) {
  const tools = TOOLS.filter((name) => !name.startsWith(`${without}__`));
  const rival = tools.find((name) => name !== tool);
  const blocks = {
    right: [...search([tool, rival]), use(tool)],
    second: [...search([rival, tool]), use(tool)],
    passedOver: [...search([tool, rival]), use(rival)],
    missedAndWrong: [...search([rival]), use(rival)],
    missedAndAbandoned: [...search([rival]), DONE],
    empty: [...search([]), DONE],
    answered: [DONE],
    needless: [...search([rival]), use(rival)],
  }[fate];
  const request = {
    model: "m",
    tools: [BM25, ...tools.map((name) => deferred(name))],
    messages: [{ role: "user", content: "Help." }],
  };
  return { request, response: message(blocks, { model: "m" }) };
}

const interpreter = new Interpreter({ searchTools: [], keep: () => undefined });
const catalogues = new Map();
const rows: { name: string; subject: string; model: string }[] = [];
const rowIndex = new Map();
const tallies = new Map();
const sizes = new Map();

function tallyOf(turn, label) {
  const age = label && (LABEL_AGES.find((minutes) => label.at - turn.at <= minutes * MINUTE) ?? 9999);
  const key = `${turn.tool} ${turn.fate} ${turn.without} ${label?.source} ${age}`;
  if (tallies.has(key)) return tallies.get(key);

  const { request, response } = trafficOf(turn);
  const route = routeOf("POST", URLS["anthropic.messages"]);
  const asked = interpreter.ask(route, JSON.stringify(request), { agent: "a" }, 0);
  const { exchange, lists } = interpreter.conclude(asked, route, { body: response, streamed: false });
  for (const { catalogue } of lists) catalogues.set(catalogue.id, catalogue);
  const record = assembleTurn([exchange], (id) => catalogues.get(id));
  const labels = label
    ? [{ id: "l", reference: "r", source: label.source, position: positionAt(age * MINUTE), expected: label.expected }]
    : [];
  const { counts } = tallyTurn(record, assess(record, labels));
  const tally = counts
    .filter(([name]) => WATCHED.has(name))
    .map(([name, subject, value]) => {
      if (!rowIndex.has(`${name} ${subject}`))
        rowIndex.set(`${name} ${subject}`, rows.push({ name, subject, model: "m" }) - 1);
      return [rowIndex.get(`${name} ${subject}`), value];
    });
  tallies.set(key, tally);
  return tally;
}

function sizesOf(lists) {
  if (!sizes.has(lists)) sizes.set(lists, serverSizes(partsOf(lists).map((id) => catalogues.get(id))));
  return sizes.get(lists);
}

/** A small fast generator (SFC32), since a month takes millions of draws. */
export function seeded(seed) {
  const state = new Uint32Array(new Uint8Array(hash("sha256", `${seed}`, "buffer")).buffer, 0, 4);
  const next = () => {
    const b = state[1];
    const c = state[2];
    const drawn = (state[0] + b + state[3]) >>> 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + drawn;
    state[3]++;
    return drawn / 2 ** 32;
  };
  return { next, chance: (probability) => next() < probability };
}

export class World {
  now = EPOCH;
  /** Scenarios change these. `missRate` takes a tool and its usual rate. */
  missRate = (_tool, usual) => usual;
  passOverRate = 0.05;
  without: string | undefined;
  corrected: number;
  /** When a failure's correction comes, given a standard normal draw. Half come within 5 minutes, nine in ten within 14. */
  correctedAt = (at, normal) => at + 5 * MINUTE * Math.exp(0.8 * normal);
  /** Called for every turn and label, for a test that feeds them to a real store too. */
  listener: { turn(turn): void; label(turn, label): void } | undefined;
  readonly truth = { needs: 0, retrieved: 0, turns: 0 };
  readonly random: ReturnType<typeof seeded>;
  #perHour: number;
  #nextTurn = EPOCH;
  #due = new Map();
  #unreported: { at: number }[] = [];
  #buckets = new Map(stretchesUntil(0).map(({ grain }) => [grain, new Map()]));

  constructor({ seed, corrected, perHour = 600 }) {
    this.random = seeded(seed);
    this.corrected = corrected;
    this.#perHour = perHour;
  }

  /** Moves on by whole minutes. */
  advance(milliseconds) {
    for (const end = this.now + milliseconds; this.now < end; ) {
      this.now += MINUTE;
      while (this.#nextTurn < this.now) {
        this.#turn(Math.floor(this.#nextTurn));
        // Nights have a fifth of the mean traffic, and afternoons nearly twice it.
        const rate = this.#perHour * (1 + 0.8 * Math.cos((2 * Math.PI * (this.#nextTurn - 14 * HOUR)) / DAY));
        this.#nextTurn -= (Math.log(1 - this.random.next()) * HOUR) / rate;
      }
      for (const [turn, at] of this.#due.get(this.now) ?? []) this.#label(turn, "user", at);
      this.#due.delete(this.now);
    }
  }

  /** Labels, all at once, the latest `count` unreported failures that are at least `age` old. */
  review({ count, age, source }) {
    const batch = new Set(this.#unreported.filter(({ at }) => at <= this.now - age).slice(-count));
    for (const turn of batch) this.#label(turn, source, this.now);
    this.#unreported = this.#unreported.filter((turn) => !batch.has(turn));
  }

  findings(checks?) {
    const traffic = stretchesUntil(this.now).flatMap(({ grain, from, to }) => {
      const readings = [];
      for (let start = from; start < to; start += grain) {
        const bucket = this.#buckets.get(grain).get(start);
        if (!bucket) continue;
        const totals = () =>
          rows.flatMap((row, index) => (bucket.values[index] ? [{ ...row, value: bucket.values[index] }] : []));
        readings.push((bucket.reading ??= new Reading({ from: start, to: start + grain }, totals())));
      }
      return readings;
    });
    return detect({ traffic, probes: [], sizesOf }, this.now, checks);
  }

  #turn(at) {
    const { random } = this;
    let pick = random.next();
    const index = SHARES.findIndex((share) => (pick -= share) < 0);
    const tool = TOOLS[index];
    const fate = tool ? this.#fateOf(tool, MISS_RATES[index]) : random.chance(0.05) ? "needless" : "answered";
    const turn = { at, tool, fate, without: this.without };
    this.truth.turns++;
    this.#add(turn, undefined, 1);
    this.listener?.turn(turn);
    if (fate === "right" || fate === "second" || fate === "answered") return;
    if (!random.chance(this.corrected)) {
      this.#unreported.push(turn);
      return;
    }
    const normal = Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
    const labelAt = Math.round(this.correctedAt(at, normal));
    const minute = Math.max(this.now, Math.ceil(labelAt / MINUTE) * MINUTE);
    this.#due.set(minute, [...(this.#due.get(minute) ?? []), [turn, labelAt]]);
  }

  #fateOf(tool, usualMissRate) {
    const { random } = this;
    const missed = tool.startsWith(`${this.without}__`) || random.chance(this.missRate(tool, usualMissRate));
    this.truth.needs++;
    if (missed) return random.chance(0.6) ? "missedAndWrong" : random.chance(0.7) ? "missedAndAbandoned" : "empty";
    this.truth.retrieved++;
    return random.chance(this.passOverRate) ? "passedOver" : random.chance(0.15) ? "second" : "right";
  }

  #label(turn, source, at) {
    const label = { source, at, expected: turn.tool ? [turn.tool] : [] };
    this.#add(turn, undefined, -1);
    this.#add(turn, label, 1);
    this.listener?.label(turn, label);
  }

  #add(turn, label, sign) {
    const tally = tallyOf(turn, label);
    for (const [grain, buckets] of this.#buckets) {
      const start = turn.at - (turn.at % grain);
      const bucket = buckets.get(start) ?? buckets.set(start, { values: [] }).get(start);
      bucket.reading = undefined;
      for (const [index, value] of tally) bucket.values[index] = (bucket.values[index] ?? 0) + sign * value;
    }
  }
}
