import { type Agreements, agreementOf } from "./agreement.js";
import type { Catalogue } from "./catalogue.js";
import { groupBy, sum, uniqueBy } from "./collections.js";
import { type AuditSummary, estimateOf, type Sample, summariseAudits } from "./estimate.js";
import { USAGE_KINDS } from "./exchange.js";
import { type Figures, figuresOf, onBasis, type Ranks, Totals } from "./figures.js";
import { type Mend, whatToMend } from "./mend.js";
import { compareText } from "./order.js";
import { PRUNED, type PrunedTime } from "./pruned.js";
import { type SearchFaultInput, type SearchFaults, searchFaultsOf } from "./search-report.js";
import { SIGNALS, type Signal, type Total } from "./tally.js";
import { serverOf, toolId, WHOLE_SERVER } from "./tool.js";

export const TOKENS = [...USAGE_KINDS, "definitionsLoaded", "definitionsSpared"] as const;

/** What can be told with no label at all. */
export interface Signals extends Record<Signal, number> {
  exchanges: number;
  /** Exchanges that failed, by cause. */
  failures: Record<string, number>;
  /** Those refused with HTTP 400 whose history refers to a tool that the request lacks. */
  removedToolFailures: number;
  /** Where the called tools were ranked. */
  calledRanks: Ranks;
  /** The two figures for definitions are estimates, at four characters a token. */
  tokens: Record<(typeof TOKENS)[number], number>;
}

export interface CatalogueSummary {
  agent: string;
  /** This and the sizes are those of the agent's latest turn. */
  version: string;
  tools: number;
  deferred: number;
  servers: { name: string; tools: number }[];
  /** Other versions seen, and other orders of one version. Both void the prompt cache. */
  changes: number;
  reorderings: number;
}

/** A label that names no turn yet, or more than one. */
export interface UnjoinedLabel {
  id: string;
  reference: string;
  status: "pending" | "ambiguous";
}

export interface Report {
  turns: number;
  /** False until some label says what a turn needed. Until then assumed recall and accuracy are near 1 by construction. */
  measured: boolean;
  /** Turns with a known label: exact for probes and evals, biased low for corrections. */
  labelled: Figures;
  /** All turns, trusting silence: an optimistic ceiling. */
  assumed: Figures;
  /** The best estimate of the truth, for the turns that audits speak for. `null` until a drawn turn is reviewed. */
  estimated: Figures | null;
  audit: AuditSummary;
  /** Of guessed labels with reviewers. */
  agreement: Agreements;
  signals: Signals;
  searchFaults: SearchFaults;
  catalogues: CatalogueSummary[];
  labels: { pending: number; ambiguous: number; unjoined: UnjoinedLabel[] };
  mend: Mend | null;
  /** Only where the range reaches into pruned time. `turns` are those known from the rollups alone. */
  pruned?: PrunedTime & { turns: number };
}

export interface ReportInput {
  totals: Total[];
  /** The catalogue of each agent's latest turn. */
  latest: { agent: string; version: string; catalogues: Catalogue[] }[];
  labels: Report["labels"];
  faults: SearchFaultInput;
  sample: Sample;
  precision: number;
  top: number;
  pruned?: PrunedTime;
}

/** Inferred labels alone measure nothing: they find few of the failures, and vouch for no success. */
export function isMeasured(totals: Total[]): boolean {
  const judged = totals.some(({ name, subject }) => name === "labelSource" && subject === "judge");
  const explained = totals.filter(({ name, subject }) => name === "outcome" && subject !== "unexplained");
  return explained.some(({ evidence }) => evidence === "known" || (judged && evidence === "guessed"));
}

export function buildReport(input: ReportInput): Report {
  const { totals: all, latest, labels, faults, sample, precision, top, pruned } = input;
  const totals = new Totals(all);
  const labelled = onBasis(all, "labelled");
  return {
    turns: totals.count("turns"),
    measured: isMeasured(all),
    labelled: figuresOf(labelled, top),
    assumed: figuresOf(all, top),
    estimated: estimateOf(sample, top),
    audit: summariseAudits(sample, totals.count("turns"), precision),
    agreement: agreementOf(all),
    signals: signalsOf(totals),
    searchFaults: searchFaultsOf(all, faults, top),
    catalogues: latest.map((each) => summarise(each, totals, top)).sort((a, b) => compareText(a.agent, b.agent)),
    labels: { ...labels, ambiguous: labels.ambiguous + totals.count("ambiguousLabels") },
    mend: whatToMend(new Totals(labelled)),
    ...(pruned && { pruned: { turns: totals.count("turns", PRUNED), ...pruned } }),
  };
}

export function signalsOf(totals: Totals): Signals {
  return {
    exchanges: totals.count("exchanges"),
    failures: Object.fromEntries(totals.ranking("failures")),
    removedToolFailures: totals.count("removedToolFailures"),
    ...totals.each("signal", SIGNALS),
    calledRanks: totals.ranks("calledRank"),
    tokens: totals.each("tokens", TOKENS),
  };
}

function summarise(latest: ReportInput["latest"][number], totals: Totals, top: number): CatalogueSummary {
  const { agent, version, catalogues } = latest;
  const size = catalogueSize(catalogues);
  const seen = totals.named("catalogueOrder").filter((total) => total.agent === agent);
  return { agent, version, ...size, servers: size.servers.slice(0, top), ...versionChanges(seen) };
}

export function catalogueSize(catalogues: Catalogue[]): Pick<CatalogueSummary, "tools" | "deferred" | "servers"> {
  const listed = catalogues.flatMap((catalogue) => catalogue.tools);
  const tools = uniqueBy(listed, toolId).filter(({ kind, name }) => kind !== "search" && name !== WHOLE_SERVER);
  const servers = [...groupBy(tools, serverOf)]
    .flatMap(([name, members]) => (name === undefined ? [] : [{ name, tools: members.length }]))
    .sort((a, b) => b.tools - a.tools || compareText(a.name, b.name));
  return { tools: tools.length, deferred: tools.filter((tool) => tool.deferred).length, servers };
}

export function versionChanges(seen: Total[]): Pick<CatalogueSummary, "changes" | "reorderings"> {
  // A request that holds tools which a search revealed shows its version, but no order.
  const orders = [...groupBy(seen, (total) => total.catalogue).values()].map(
    (group) => new Set(group.map((total) => total.subject).filter(Boolean)),
  );
  return { changes: Math.max(0, orders.length - 1), reorderings: sum(orders.map(({ size }) => Math.max(0, size - 1))) };
}
