import { groupBy } from "../measure/collections.js";
import type { SearchFaultInput } from "../measure/search-report.js";
import { partsOf, type Signal, type Total } from "../measure/tally.js";
import type { TurnRecord } from "../measure/turn.js";
import { commonest } from "../watch/overview.js";
import { newestBuckets } from "./rollups.js";
import { decode } from "./schema.js";
import type { Selection } from "./store.js";
import { newestTurns } from "./turn-rows.js";
import type { TurnRow, Workspace } from "./workspace.js";

const EMPTY_TURNS_SHOWN = 20;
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
  for await (const span of newestBuckets(workspace.db, selection, "signal", signal)) {
    const found = await newestTurns(workspace.db, { ...selection, ...span })
      .where("body", "like", `%["signal","${signal}",%`)
      .limit(limit - rows.length)
      .execute();
    rows.push(...found.map(({ body }) => decode<TurnRow>(body)));
    if (rows.length >= limit) break;
  }
  return rows.map(await workspace.assembler(rows));
}
