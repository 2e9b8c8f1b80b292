import type { Child, FC } from "hono/jsx";
import type { Report } from "../../measure/report.js";
import type { SearchFaults } from "../../measure/search-report.js";
import { cut } from "../../support/cut.js";
import { Card, ToolLink } from "../components.js";
import { count, percent, plural } from "../format.js";
import { noted } from "./parts.js";

const QUERY_SHOWN = 120;

const List: FC<{ title: string; rows: [Child, Child][] }> = ({ title, rows }) =>
  rows.length === 0 ? null : (
    <div class="stack">
      <h3>{title}</h3>
      <ul class="tally">
        {rows.map(([what, howOften]) => (
          <li>
            <span>{what}</span> <small>{howOften}</small>
          </li>
        ))}
      </ul>
    </div>
  );

export const EmptySearches: FC<{ searches: SearchFaults["latestEmpty"] }> = ({ searches }) => (
  <List
    title="Latest empty searches"
    rows={searches.map((search) => [
      <q dir="auto">{cut(search.query ?? search.arguments ?? "", QUERY_SHOWN)}</q>,
      plural(search.searches, "search", "searches"),
    ])}
  />
);

export const FaultsCard: FC<{ report: Report }> = ({ report: { signals, searchFaults: faults } }) => {
  const shares: [string, number, number, string][] = [
    ["Empty searches", signals.emptySearches, signals.searches, "searches"],
    ["Failed searches", signals.failedSearches, signals.searches, "searches"],
    ["Abandoned turns", signals.abandonedTurns, signals.turnsWithSearch, "that searched"],
    ["Looping turns", signals.loopingTurns, signals.turnsWithSearch, "that searched"],
    ["Calls of unknown tools", signals.callsToUnknownTools, signals.calls, "calls"],
  ];
  const never = faults.neverRetrieved;
  const tool = (name: string): Child => <ToolLink tool={name} />;
  return (
    <Card title="Search faults" note={noted("What the traffic shows by itself.", "label-free")}>
      <dl class="tiles">
        {shares.map(([title, events, of, unit]) => (
          <div>
            <dt>{title}</dt>
            <dd>
              <b>{of > 0 ? percent(events / of, 1) : "–"}</b>
              <small>
                {count(events)} of {count(of)} {unit}
              </small>
            </dd>
          </div>
        ))}
      </dl>
      <div class="lists">
        <List
          title="Often ranked first, seldom called"
          rows={faults.seldomCalled.map((row) => [
            tool(row.name),
            `first in ${count(row.turns)}, called in ${count(row.called)}`,
          ])}
        />
        <List
          title="Named in a query, and not returned"
          rows={faults.namedMisses.map((row) => [
            tool(row.name),
            `${plural(row.searches, "search", "searches")}${row.inCatalogue === false ? ", not in the catalogue" : ""}`,
          ])}
        />
        <EmptySearches searches={faults.latestEmpty} />
        <List
          title="Found again and again, never called"
          rows={faults.loops.map((row) => [tool(row.name), plural(row.turns, "turn")])}
        />
        <List
          title="Removed, and still in a refused request's history"
          rows={faults.removedTools.map((row) => [tool(row.name), plural(row.requests, "request")])}
        />
        <List
          title={`Never retrieved: ${count(never.total)} of ${plural(never.of, "deferred tool")}`}
          rows={never.tools.map((row) => [tool(row.name), `in ${plural(row.turns, "turn")}`])}
        />
      </div>
      {faults.turnsToRecount > 0 && (
        <small>These are incomplete until {plural(faults.turnsToRecount, "older turn")} have been recounted.</small>
      )}
    </Card>
  );
};
