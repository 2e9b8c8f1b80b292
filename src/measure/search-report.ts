import { type Catalogue, indexOf } from "./catalogue.js";
import { groupBy, sum, uniqueBy } from "./collections.js";
import { Totals } from "./figures.js";
import { compareText } from "./order.js";
import { FOUND } from "./search-faults.js";
import { isStale, partsOf, subjectOf, type Total } from "./tally.js";
import { type Tool, toolId, WHOLE_SERVER } from "./tool.js";
import type { TurnSearch } from "./view.js";

/** A tool is listed once it has come first in this many turns, and was called in at most this share of them. */
const OFTEN = 5;
const SELDOM = 0.25;

export type EmptySearch = Pick<TurnSearch, "mode" | "query" | "arguments">;

/** Where tool search went wrong, as far as can be told with no label. Lists come commonest first. */
export interface SearchFaults {
  /** Tools that a query named exactly and its results lacked. `inCatalogue` is `null` where that is hidden. */
  namedMisses: { name: string; inCatalogue: boolean | null; atHand: boolean; searches: number }[];
  /** What the latest empty searches asked. Kept only with `captureText`. */
  latestEmpty: (EmptySearch & { searches: number })[];
  /** Tools that came first in `turns` of the agent's `of` turns with a ranking, and were `called` in few of those. */
  seldomCalled: { agent: string; name: string; turns: number; called: number; of: number }[];
  /** `total` of the `of` deferred tools were returned in none of the `turns` that searched a catalogue holding them. */
  neverRetrieved: { total: number; of: number; tools: { agent: string; name: string; turns: number }[] };
  /** Tools that a turn found again and again and never called. */
  loops: { name: string; turns: number }[];
  /** Tools that the history of a request refused with HTTP 400 referred to, and its list of tools lacked. */
  removedTools: { name: string; requests: number }[];
  /** Turns of an earlier version that are still to be recounted. Until it is 0, the two lists by agent are withheld. */
  turnsToRecount: number;
}

export interface SearchFaultInput {
  /** The catalogue of each agent's latest turn that searched. */
  searched: { agent: string; catalogues: Catalogue[] }[];
  /** The lists that `searched` counts name, by id. */
  lists: ReadonlyMap<string, Catalogue>;
  empty: EmptySearch[];
}

function turnsToRecount(totals: Total[]): number {
  return sum(totals.map(({ name, subject, value }) => (name === "turns" && isStale(subject) ? value : 0)));
}

export function searchFaultsOf(all: Total[], input: SearchFaultInput, top: number): SearchFaults {
  const totals = new Totals(all);
  const stale = turnsToRecount(totals.named("turns"));
  const finds = stale > 0 ? [] : [...totals.named("found"), ...totals.named("searched")];
  const agents = new Map([...groupBy(finds, ({ agent }) => agent)].map(([agent, own]) => [agent, new Totals(own)]));

  const deferred = input.searched.flatMap(({ agent, catalogues }) => {
    const own = agents.get(agent);
    return own ? searchable(own, catalogues, input.lists).map((tool) => ({ agent, ...tool })) : [];
  });
  const never = deferred.filter(({ retrieved }) => !retrieved).sort(byTurns);
  const empty = groupBy(input.empty, (search) => JSON.stringify(search));
  return {
    namedMisses: totals.ranking("namedMiss", top).map(([subject, searches]) => {
      const [name = "", known, atHand] = partsOf(subject);
      return { name, inCatalogue: known === "null" ? null : known === "true", atHand: atHand !== "", searches };
    }),
    latestEmpty: [...empty.values()]
      .flatMap((same) => same.slice(0, 1).map((search) => ({ ...search, searches: same.length })))
      .sort((a, b) => b.searches - a.searches)
      .slice(0, top),
    seldomCalled: [...agents]
      .flatMap(([agent, own]) => seldomCalled(agent, own))
      .sort(byTurns)
      .slice(0, top),
    neverRetrieved: {
      total: never.length,
      of: deferred.length,
      tools: never.slice(0, top).map(({ agent, name, turns }) => ({ agent, name, turns })),
    },
    loops: totals.ranking("loop", top).map(([name, turns]) => ({ name, turns })),
    removedTools: totals.ranking("removedTool", top).map(([name, requests]) => ({ name, requests })),
    turnsToRecount: stale,
  };
}

interface Row {
  agent: string;
  name: string;
  turns: number;
}

function byTurns(a: Row, b: Row): number {
  return b.turns - a.turns || compareText(a.agent, b.agent) || compareText(a.name, b.name);
}

function seldomCalled(agent: string, totals: Totals): SearchFaults["seldomCalled"] {
  const of = sum(totals.ranking("searched").map(([subject, turns]) => (partsOf(subject)[0] === "1" ? turns : 0)));
  const found = new Map(totals.ranking("found"));
  return [...namesFound(totals)].flatMap((name) => {
    const called = found.get(subjectOf(name, FOUND.firstAndCalled)) ?? 0;
    const turns = called + (found.get(subjectOf(name, FOUND.first)) ?? 0);
    return turns >= OFTEN && called <= SELDOM * turns ? [{ agent, name, turns, called, of }] : [];
  });
}

function namesFound(totals: Totals): Set<string> {
  return new Set(totals.named("found").map(({ subject }) => partsOf(subject)[0] ?? ""));
}

/** The tools that only a search can bring, each with the turns that could have found it: a new tool has had few. */
function searchable(
  totals: Totals,
  catalogues: Catalogue[],
  lists: SearchFaultInput["lists"],
): { name: string; turns: number; retrieved: boolean }[] {
  const found = namesFound(totals);
  const uses = totals.ranking("searched").flatMap(([subject, turns]) => {
    const indexes = partsOf(subject).flatMap((id) => lists.get(id) ?? []);
    return indexes.length > 0 ? [{ turns, indexes: indexes.map(indexOf) }] : [];
  });
  const listed = catalogues.flatMap(({ tools }) => tools).filter(({ kind, name }) => !kind && name !== WHOLE_SERVER);
  const atHand = new Set(listed.filter(({ deferred }) => !deferred).map(toolId));
  const wasFound = (tool: Tool): boolean =>
    found.has(toolId(tool)) || found.has(toolId({ name: WHOLE_SERVER, server: tool.server }));

  return uniqueBy(listed, toolId).flatMap((tool) => {
    const [name, retrieved] = [toolId(tool), wasFound(tool)];
    if (atHand.has(name) && !retrieved) return [];
    const held = uses.filter(({ indexes }) => indexes.some(({ byId }) => byId.get(name)?.deferred));
    return held.length > 0 ? [{ name, turns: sum(held.map(({ turns }) => turns)), retrieved }] : [];
  });
}
