import type { SearchFaults } from "../measure/search-report.js";
import { cut } from "../support/cut.js";
import { number, plural, table } from "./text.js";

const ROWS = 5;
const TEXT_SHOWN = 200;

/** One section for each kind of fault that there is. `byAgent` says whose each tool is. */
export function searchFaults(faults: SearchFaults, byAgent: boolean): string[][] {
  const { neverRetrieved: never, turnsToRecount } = faults;
  const tool = ({ agent, name }: { agent: string; name: string }): string => (byAgent ? `${name} (${agent})` : name);
  return [
    section("Searches that named a tool and did not return it", faults.namedMisses, (miss) => [
      number(miss.searches),
      miss.name,
      standing(miss),
    ]),
    section("Latest empty searches", faults.latestEmpty, ({ searches, mode, query, arguments: all }) => [
      number(searches),
      mode,
      cut(all ?? JSON.stringify(query), TEXT_SHOWN),
    ]),
    section("Often ranked first and seldom called", faults.seldomCalled, (row) => [
      number(row.turns),
      tool(row),
      `of ${plural(row.of, "turn")} with a ranking; called in ${number(row.called)}`,
    ]),
    section(
      `Never retrieved: ${number(never.total)} of ${plural(never.of, "deferred tool")}`,
      never.tools,
      (row) => ["0", tool(row), `of ${plural(row.turns, "turn")} that searched`],
      never.total,
    ),
    section("Loops: turns that kept finding a tool and never called it", faults.loops, ({ turns, name }) => [
      number(turns),
      name,
    ]),
    section("Requests refused with 400 whose history refers to a removed tool", faults.removedTools, (row) => [
      number(row.requests),
      row.name,
    ]),
    turnsToRecount > 0
      ? [`Search faults are incomplete: ${plural(turnsToRecount, "older turn")} still to recount. Run this again.`]
      : [],
  ];
}

function section<T>(title: string, rows: T[], cells: (row: T) => string[], total = rows.length): string[] {
  if (rows.length === 0) return [];
  const more = total > ROWS ? [`  and ${number(total - ROWS)} more: see --json`] : [];
  return [title, ...table("rll", rows.slice(0, ROWS).map(cells)), ...more];
}

function standing({ inCatalogue, atHand }: SearchFaults["namedMisses"][number]): string {
  if (inCatalogue === null) return "never seen, and the catalogue is hidden";
  if (!inCatalogue) return "not in the catalogue then";
  return atHand ? "in the catalogue then, and already loaded" : "in the catalogue then";
}
