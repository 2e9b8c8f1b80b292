import { firstBy, groupBy, sum } from "./collections.js";
import { compareText } from "./order.js";
import { type Rate, rateOf, type Score } from "./rate.js";
import { LAST_RANK } from "./scoring.js";
import { type CountName, partsOf, RATES, type RateName, type Total } from "./tally.js";
import { OUTCOMES, type Outcome } from "./verdict.js";

export type Rates = Record<RateName, Rate>;

/** The rates of one tool, server, agent, model, search mode or catalogue version. */
export interface Breakdown extends Rates {
  name: string;
}

/** How many came first, second and so on. The last of the 11 places holds every rank past the tenth. */
export type Ranks = number[];

/** Every figure of one basis. Lists come worst or commonest first. */
export interface Figures extends Rates {
  /** The turns that these figures rest on. */
  turns: number;
  outcomes: Record<Outcome, number>;
  /** Wrong picks that came right after a failed or empty tool result. */
  steered: number;
  noToolRequests: { total: number; searched: number; withCandidates: number; candidates: number; withCall: number };
  lookalikeRankedFirst: { total: number; sameServer: number; pairs: { wanted: string; got: string; count: number }[] };
  /** `null` is "nothing". */
  confusion: { wanted: string | null; called: string | null; count: number }[];
  /** Where searchable needs were ranked. */
  ranks: Ranks;
  by: Record<"tool" | "server" | "agent" | "model" | "mode" | "catalogue", Breakdown[]>;
}

export type Basis = "labelled" | "assumed";

export function onBasis(totals: Total[], basis: Basis): Total[] {
  return basis === "assumed" ? totals : totals.filter((total) => total.evidence === "known");
}

/** Totals by name, to ask questions of. */
export class Totals {
  readonly #byName: Map<CountName, Total[]>;

  constructor(totals: Total[]) {
    this.#byName = groupBy(totals, (total) => total.name);
  }

  named(name: CountName): Total[] {
    return this.#byName.get(name) ?? [];
  }

  count(name: CountName, subject?: string): number {
    return wholeSum(this.named(name).filter((total) => subject === undefined || total.subject === subject));
  }

  each<K extends string>(name: CountName, subjects: readonly K[]): Record<K, number> {
    return recordOf(subjects, (subject) => this.count(name, subject));
  }

  /** Each subject with its count, commonest first. */
  ranking(name: CountName, top = Infinity): [subject: string, count: number][] {
    const sums = new Map<string, number>();
    for (const { subject, value } of this.named(name)) sums.set(subject, (sums.get(subject) ?? 0) + value);
    const counts = Array.from(sums, ([subject, value]): [string, number] => [subject, Math.round(value)]);
    return firstBy(counts, top, (a, b) => b[1] - a[1] || compareText(a[0], b[0]));
  }

  ranks(name: CountName): Ranks {
    return Array.from({ length: LAST_RANK + 1 }, (_, index) => this.count(name, String(index + 1)));
  }
}

/** Rounded, since an estimate's totals are weighted. */
function wholeSum(totals: Total[]): number {
  return Math.round(sum(totals.map(({ value }) => value)));
}

export function recordOf<K extends string, V>(keys: readonly K[], valueOf: (key: K) => V): Record<K, V> {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- fromEntries forgets its keys
  return Object.fromEntries(keys.map((key) => [key, valueOf(key)])) as Record<K, V>;
}

/** One for each total, in order. For speed, the subject is not split. */
export function scoresOf(totals: Total[]): (Score & { rate: string | undefined })[] {
  return totals.map(({ subject, value }) => {
    const rate = RATES.find((name) => subject.startsWith(name) && subject[name.length] === "\t");
    const first = subject.indexOf("\t") + 1;
    const second = subject.indexOf("\t", first) + 1;
    const [hits, total] = [subject.slice(first, second - 1), Number.parseInt(subject.slice(second), 10)];
    return { rate, hits: Number(hits), total, turns: value };
  });
}

export function ratesOf(totals: Total[]): Rates {
  const scores = scoresOf(totals);
  return recordOf(RATES, (name) => rateOf(scores.filter(({ rate }) => rate === name)));
}

export function misses(rate: Rate): number {
  return rate.total - rate.hits;
}

/** With `rough`, only the hits and the total of each rate will be read. */
type Rater = (totals: Total[], rough?: boolean) => Rates;

/** `top` limits the length of each list; no total depends on it. */
export function figuresOf(all: Total[], top: number, rate: Rater = ratesOf): Figures {
  const totals = new Totals(all);
  const rates = totals.named("rate");
  const by = (list: Total[], keyOf: (total: Total) => string): Breakdown[] =>
    top === 0 ? [] : breakDown(groupBy(list, keyOf), top, rate);
  const subjectKey = (total: Total): string => total.subject.slice(total.subject.lastIndexOf("\t") + 1);
  const pairs = (name: CountName): [string, string, number][] =>
    totals.ranking(name, top).map(([subject, count]) => [partsOf(subject)[0] ?? "", partsOf(subject)[1] ?? "", count]);

  return {
    turns: totals.count("outcome"),
    ...rate(rates),
    outcomes: totals.each("outcome", OUTCOMES),
    steered: totals.count("steered"),
    noToolRequests: totals.each("noTool", ["total", "searched", "withCandidates", "candidates", "withCall"]),
    lookalikeRankedFirst: {
      total: totals.count("lookalike"),
      sameServer: totals.count("lookalike", "same"),
      pairs: pairs("lookalikePair").map(([wanted, got, count]) => ({ wanted, got, count })),
    },
    confusion: pairs("confusion").map(([wanted, called, count]) => ({
      wanted: wanted || null,
      called: called || null,
      count,
    })),
    ranks: totals.ranks("needRank"),
    by: {
      tool: by(totals.named("toolRate"), subjectKey),
      server: by(totals.named("serverRate"), subjectKey),
      agent: by(rates, (total) => total.agent),
      model: by(rates, (total) => total.model),
      mode: by(rates, (total) => total.mode),
      catalogue: by(rates, (total) => total.catalogue || "none"),
    },
  };
}

function breakDown(groups: Map<string, Total[]>, top: number, rate: Rater): Breakdown[] {
  const rough = top < groups.size;
  const missed = (row: Rates): number => misses(row.retrievalRecall) + misses(row.selectionAccuracy);
  const rows = firstBy(
    Array.from(groups, ([name, group]) => ({ name, ...rate(group, rough) })),
    top,
    (a, b) => missed(b) - missed(a) || b.turnAccuracy.total - a.turnAccuracy.total || compareText(a.name, b.name),
  );
  return rough ? rows.map(({ name }) => ({ name, ...rate(groups.get(name) ?? []) })) : rows;
}
