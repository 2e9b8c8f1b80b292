import type { Child, FC } from "hono/jsx";
import type { Rate } from "../../measure/rate.js";
import { RATE_TITLES } from "../../measure/tally.js";
import { BASES } from "../../store/insight/bases.js";
import type { Explanation } from "../../store/insight/change.js";
import type { Comparison, Loser, Taker } from "../../store/insight/comparison.js";
import type { Gauge } from "../../store/insight/gauge.js";
import { NOTHING } from "../../store/review/filter.js";
import { Badge, Basis, type BasisName, Card, Empty, RateFigure, Table, ToolLink } from "../components.js";
import { count, percent, plural } from "../format.js";
import type { Params } from "../links.js";
import { OUTCOME_NAMES } from "../turns/outcome.js";
import { useVisit } from "../visit.js";
import { noted, ToolOrNone } from "./parts.js";

const STAGES = [
  { stage: "search", title: "The search", rate: "retrievalRecall" },
  { stage: "pick", title: "The model's pick", rate: "selectionAccuracy" },
] as const;
/** Fewer extra misses than this single out no stage. */
const TELLING = 3;

function signed(value: number): string {
  const whole = Math.round(value);
  return whole === 0 ? "0" : `${whole > 0 ? "+" : "−"}${count(Math.abs(whole))}`;
}

function basisOf({ basis }: Explanation): BasisName {
  return basis === "probe" ? basis : "assumed";
}

/** The turns that were counted after the onset, as a link's parameters. */
export function turnsAfter({ agent, basis, spans: { after } }: Explanation, now: number): Params {
  const to = after.to > now ? undefined : after.to;
  return { agent, from: after.from, to, probes: basis === "probe" ? "true" : undefined };
}

export const TakersCard: FC<{ explanation: Explanation }> = ({ explanation }) => {
  const { link, now } = useVisit();
  const { comparison } = explanation;
  const { takers, turns } = comparison;
  const shift = (key: "called" | "rankedFirst") => (row: Taker) => (
    <>
      <span class="muted">{count(row.before?.[key] ?? 0)} →</span> <b>{count(row[key])}</b>
    </>
  );
  const turnsOf = ({ wanted, got, called }: Taker): string => {
    const filter = called > 0 ? { tool: wanted || NOTHING, called: got } : { wanted, got };
    return link("turns", { ...turnsAfter(explanation, now), ...filter });
  };
  const note = `Counted in ${plural(turns.before, "turn")} before, and ${count(turns.after)} after.`;
  return (
    <Card title="Which tool took the requests" note={noted(note, basisOf(explanation))}>
      {takers.length === 0 ? (
        <Empty title="No tool gets ahead of another more often than before" />
      ) : (
        <Table
          folds
          label="Tools that took requests"
          rows={takers}
          columns={[
            { head: "Taken by", cell: ({ got }) => <ToolLink tool={got} /> },
            { head: "Needed", cell: ({ wanted }) => <ToolOrNone name={wanted} /> },
            { head: "Called instead", numeric: true, cell: shift("called") },
            { head: "Ranked first", numeric: true, cell: shift("rankedFirst") },
            { head: "Turns", numeric: true, cell: (row) => <a href={turnsOf(row)}>See them</a> },
          ]}
        />
      )}
    </Card>
  );
};

export const StageCard: FC<{ comparison: Comparison; probes: boolean }> = ({ comparison, probes }) => {
  const { rates, extra, outcomes, turns } = comparison;
  const worst = extra && (extra.pick > extra.search ? "pick" : "search");
  const absent = outcomes.find(({ outcome }) => outcome === "not_in_catalogue")?.extra ?? 0;
  const lacksTools = worst !== undefined && absent >= Math.max(TELLING, extra?.[worst] ?? 0);
  const failed = worst && !lacksTools && extra[worst] >= TELLING ? worst : undefined;
  const bases = (probes ? (["labelled"] as const) : BASES).filter((basis) => rates.before[basis] ?? rates.after[basis]);
  const rows = STAGES.flatMap((stage) => bases.map((basis, index) => ({ ...stage, basis, isFirst: index === 0 })));
  const risen = outcomes.filter((row) => row.extra >= TELLING);
  return (
    <Card
      title="The stage that failed"
      note="Over all tools. Extra misses are those beyond what the assumed rate before would give."
    >
      {lacksTools && (
        <p>
          <b>The catalogue</b> <Badge tone="bad">Failed</Badge> About {count(absent)} more turns than before needed a
          tool that it lacks. Such needs are in neither rate.
        </p>
      )}
      {rows.length === 0 ? (
        <Empty title="Not measured yet">No label on either side says what a turn needed.</Empty>
      ) : (
        <Table
          folds
          label="Rates before and after"
          rows={rows}
          columns={[
            {
              head: "Stage",
              cell: ({ stage, title, rate, isFirst }) =>
                isFirst && (
                  <span class="unbroken">
                    <b>{title}</b> <small>{RATE_TITLES[rate]}</small>{" "}
                    {stage === failed && <Badge tone="bad">Failed</Badge>}
                  </span>
                ),
            },
            { head: "Basis", cell: ({ basis }) => <Basis name={probes ? "probe" : basis} /> },
            { head: "Before", cell: ({ basis, rate }) => <RateFigure rate={rates.before[basis]?.[rate]} /> },
            { head: "After", cell: ({ basis, rate }) => <RateFigure rate={rates.after[basis]?.[rate]} /> },
            {
              head: "Extra misses",
              numeric: true,
              cell: ({ stage, basis }) => extra && (probes || basis === "assumed") && <b>{signed(extra[stage])}</b>,
            },
          ]}
        />
      )}
      {risen.length > 0 && (
        <small>
          Outcomes that rose, as shares of all turns:{" "}
          {risen
            .map(
              (row) =>
                `${OUTCOME_NAMES[row.outcome]} ${percent(row.before / turns.before, 1)} → ${percent(row.after / turns.after, 1)}`,
            )
            .join(" · ")}
        </small>
      )}
    </Card>
  );
};

export const LosersCard: FC<{ kind: "tool" | "server"; explanation: Explanation }> = ({ kind, explanation }) => {
  const { losers, extra } = explanation.comparison;
  if (!extra) return null;
  const title = `${kind === "tool" ? "Tools" : "Servers"} by extra misses`;
  const stageOf = ({ search, pick }: Loser): (typeof STAGES)[number] => STAGES[pick > search ? 1 : 0];
  const side = (name: "before" | "after") => (row: Loser) => <RateFigure rate={row[name]?.[stageOf(row).rate]} />;
  const missed = (row: Loser): Child => (
    <>
      <b>{signed(row[stageOf(row).stage])}</b> <small>{stageOf(row).stage}</small>
    </>
  );
  return (
    <Card title={title} note={noted("With the rate of the stage that lost most.", basisOf(explanation))}>
      {losers[kind].length === 0 ? (
        <Empty title={`No ${kind} has extra misses`} />
      ) : (
        <div class="stacked">
          <Table
            folds
            label={title}
            rows={losers[kind]}
            columns={[
              { head: "Name", cell: ({ name }) => (kind === "tool" ? <ToolLink tool={name} /> : <code>{name}</code>) },
              { head: "Extra", numeric: true, cell: missed },
              { head: "Before", cell: side("before") },
              { head: "After", cell: side("after") },
            ]}
          />
        </div>
      )}
    </Card>
  );
};

export const ModelsCard: FC<{ gauge: Gauge }> = ({ gauge: { models = [] } }) => {
  const figure = (rate: Rate): Child =>
    rate.total > 0 ? <RateFigure rate={rate} /> : <span class="muted">not in use</span>;
  return models.length === 0 ? null : (
    <Card title="By model" note={noted("The same share, for each model.", "label-free")}>
      <Table
        folds
        label="By model"
        rows={models}
        columns={[
          { head: "Model", cell: ({ name }) => <code>{name}</code> },
          { head: "Before", cell: ({ before }) => figure(before) },
          { head: "After", cell: ({ after }) => figure(after) },
        ]}
      />
    </Card>
  );
};
