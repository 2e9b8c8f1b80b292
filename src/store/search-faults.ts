import { groupBy } from "../measure/collections.js";
import type { SearchFaultInput } from "../measure/search-report.js";
import { type Count, partsOf, type Signal, type Total } from "../measure/tally.js";
import type { TurnRecord } from "../measure/turn.js";
import { commonest } from "../watch/overview.js";
import { pagesByTime } from "./pages.js";
import { newestBuckets, positionsOf } from "./rollups.js";
import type { Selection } from "./store.js";
import { keptPart } from "./upkeep/range.js";
import type { TurnRow, Workspace } from "./workspace.js";

const EMPTY_TURNS_SHOWN = 20;
const TURNS_AT_ONCE = 100;
/** Turns that searched a rarer catalogue than these are left out of a never retrieved tool's n, which errs low. */
const MAX_LISTS = 200;

/** What the lists of search faults need besides totals. Queries are read from the turns: no rollup holds text. */
export async function selectSearchFaults(
  workspace: Workspace,
  selection: Selection,
  totals: Total[],
): Promise<SearchFaultInput> {
  const searched: SearchFaultInput["searched"] = [];
  const ids: string[] = [];
  const uses = totals.filter(({ name, subject }) => name === "searched" && partsOf(subject).length > 1);
  for (const [agent, own] of groupBy(uses, (total) => total.agent)) {
    const [latest] = await latestWith(workspace, { ...selection, agent }, "turnsWithSearch", 1);
    const catalogues = latest?.reach.atStart ?? [];
    searched.push({ agent, catalogues });
    const subjects = commonest(
      own.map(({ subject, value }) => [subject, value]),
      MAX_LISTS,
    );
    ids.push(...catalogues.map(({ id }) => id), ...subjects.flatMap((subject) => partsOf(subject).slice(1)));
  }

  const anyEmpty = totals.some(({ name, subject }) => name === "signal" && subject === "emptySearches");
  const turns = anyEmpty ? await latestWith(workspace, selection, "emptySearches", EMPTY_TURNS_SHOWN) : [];
  const empty = turns.flatMap(({ searches, reach }) =>
    searches
      .filter(({ state, results }) => state === "answered" && reach.candidates(results).length === 0)
      .filter((search) => (search.query ?? search.arguments) !== undefined)
      .map(({ mode, query, arguments: all }) => ({
        mode,
        ...(query !== undefined && { query }),
        ...(all !== undefined && { arguments: all }),
      })),
  );
  return { searched, lists: await workspace.catalogues(ids), empty };
}

/** The rollups say where to look, so a rare signal costs no walk through all the turns. */
async function latestWith(
  workspace: Workspace,
  selection: Selection,
  signal: Signal,
  limit: number,
): Promise<TurnRecord[]> {
  const rows: TurnRow[] = [];
  const { db } = workspace;
  const { agent, probes } = selection;
  const isSignal = ([name, subject]: Count): boolean => name === "signal" && subject === signal;
  const paging = { agent, size: TURNS_AT_ONCE, containing: `"${signal}"` };
  search: for await (const span of newestBuckets(db, await keptPart(db, selection), "signal", signal)) {
    for await (const page of pagesByTime<TurnRow>(db, "toolsight_turns", positionsOf(span), paging)) {
      rows.push(...page.filter(({ tally }) => tally?.slice.probe === probes && tally.counts.some(isSignal)));
      if (rows.length >= limit) break search;
    }
  }
  rows.splice(limit);
  return rows.map(await workspace.assembler(rows));
}
