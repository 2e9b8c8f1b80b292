import type { Context } from "hono";
import type { Child, FC } from "hono/jsx";
import { sum } from "../../measure/collections.js";
import { BASES } from "../../store/insight/bases.js";
import type { MatrixRow, Pairs } from "../../store/insight/pairs.js";
import { NOTHING } from "../../store/review/filter.js";
import { Card, Empty, Table, ToolLink } from "../components.js";
import { count, plural } from "../format.js";
import { show } from "../layout.js";
import { choiceIn } from "../scope.js";
import { type PageEnv, useVisit } from "../visit.js";
import { Bar } from "./chart.js";
import { BasisSwitch, NoTurns, noted, ToolOrNone } from "./parts.js";
import { INSIGHT_STYLES } from "./styles.js";

const SHADES = 4;

export async function showPairs(c: Context<PageEnv>): Promise<Response> {
  const { run, scope, query } = c.var.visit;
  const pairs = await run("pairs", { ...scope, probes: false, basis: choiceIn(query, "basis", BASES) });
  const { basis, hasEstimate, turns } = pairs;
  return show(
    c,
    { title: "Look-alikes", lead: "Tools that are taken for one another, worst first.", assets: [INSIGHT_STYLES] },
    turns === 0 && basis === "assumed" ? (
      <NoTurns />
    ) : (
      <>
        <BasisSwitch basis={basis} hasEstimate={hasEstimate} />
        <Lookalikes pairs={pairs} />
        <Matrix pairs={pairs} />
      </>
    ),
  );
}

const Lookalikes: FC<{ pairs: Pairs }> = ({ pairs: { lookalikes, basis, turns } }) => {
  const { link } = useVisit();
  const { total, sameServer, distinct, pairs } = lookalikes;
  const most = pairs[0]?.count ?? 1;
  const note = `In ${count(total)} of ${plural(turns, "turn")}, a search put another tool above the needed one; in ${count(sameServer)}, one of the same server. A pair's turns are out of those that searched for the needed tool.`;
  return (
    <Card title="Ranked first in the needed tool's place" note={noted(note, basis)}>
      {pairs.length === 0 ? (
        <Empty title="No look-alike was ranked first" />
      ) : (
        <Table
          folds
          label="Look-alike pairs"
          rows={pairs}
          columns={[
            { head: "Needed", cell: ({ wanted }) => <ToolLink tool={wanted} /> },
            { head: "Ranked first", cell: ({ got }) => <ToolLink tool={got} /> },
            {
              head: "Turns",
              cell: ({ wanted, got, count: times, of }) => (
                <div class="measure">
                  <Bar share={times / most} tone="bad" />
                  <a href={link("turns", { wanted, got })}>
                    {count(times)} of {count(of)}
                  </a>
                </div>
              ),
            },
            {
              head: "Descriptions",
              numeric: true,
              cell: ({ wanted, got }) => (
                <a href={`${link("tool", { name: wanted, rival: got })}#descriptions`}>Compare</a>
              ),
            },
          ]}
        />
      )}
      {distinct > pairs.length && (
        <small>
          The {pairs.length} commonest of {plural(distinct, "pair")}.
        </small>
      )}
    </Card>
  );
};

const Matrix: FC<{ pairs: Pairs }> = ({ pairs: { matrix, basis, measured } }) => {
  const { link } = useVisit();
  const { columns, rows, confused, mistakes } = matrix;
  if (rows.length === 0) {
    return (
      <Card title="Confusion matrix">
        {measured ? (
          <Empty title="No label shows one tool called for another" />
        ) : (
          <Empty title="Not measured yet">It takes labels that say what turns needed.</Empty>
        )}
      </Card>
    );
  }
  const most = Math.max(...rows.flatMap(({ cells }) => cells));
  const cell = ({ wanted }: MatrixRow, called: string, times: number): Child =>
    times === 0 ? (
      <td />
    ) : (
      <td class={`shade-${Math.ceil(SHADES * Math.sqrt(times / most))}`}>
        <a href={link("turns", { tool: wanted || NOTHING, called: called || NOTHING })}>{count(times)}</a>
      </td>
    );
  const note = `Rows were needed, and columns were called instead: the ${count(rows.length)} worst of ${plural(confused, "row")}, with ${count(sum(rows.map(({ wrong }) => wrong)))} of ${plural(mistakes, "mistake")}.`;
  return (
    <Card title="Confusion matrix" note={noted(note, basis)}>
      <div class="scroll" role="region" aria-label="Confusion matrix" tabindex={0}>
        <table class="matrix">
          <thead>
            <tr>
              <th scope="col">Needed</th>
              <th scope="col">Right</th>
              <th scope="col">Wrong</th>
              {columns.map((called) => (
                <th scope="col" title={called}>
                  <span class="upright">
                    <ToolOrNone name={called} />
                  </span>
                </th>
              ))}
              <th scope="col">Others</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr>
                <th scope="row">
                  <ToolOrNone name={row.wanted} />
                </th>
                <td>{count(row.right)}</td>
                <td>
                  <b>{count(row.wrong)}</b>
                </td>
                {columns.map((called, index) => cell(row, called, row.cells[index] ?? 0))}
                <td>{row.wrong > sum(row.cells) && count(row.wrong - sum(row.cells))}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
};
