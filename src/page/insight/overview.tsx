import type { Context } from "hono";
import type { Child, FC } from "hono/jsx";
import { type Figures, misses } from "../../measure/figures.js";
import type { Area } from "../../measure/mend.js";
import type { Report } from "../../measure/report.js";
import { OUTCOMES } from "../../measure/verdict.js";
import { BASES, type BasisName, type OnBases } from "../../store/insight/bases.js";
import type { Trends } from "../../store/insight/trends.js";
import { Card, Empty, RateFigure, Table, ToolLink } from "../components.js";
import { count, percent, plural } from "../format.js";
import { show } from "../layout.js";
import { choiceIn } from "../scope.js";
import { MENDS, OUTCOME_NAMES } from "../turns/outcome.js";
import { type PageEnv, useVisit } from "../visit.js";
import { AgreementCard } from "./agreement.js";
import { Bar } from "./chart.js";
import { FaultsCard } from "./faults.js";
import { FindingsTable } from "./findings.js";
import { BasisSwitch, Headlines, NoTurns, noted } from "./parts.js";
import { INSIGHT_STYLES } from "./styles.js";
import { marksOf, TimelineCard } from "./timeline.js";

const ROWS = 5;
const AREAS: Record<Area, string> = {
  catalogue: "The catalogue",
  prompt_and_model: "The prompt and the model",
  search_back_end: "The search back end",
};

export async function showOverview(c: Context<PageEnv>): Promise<Response> {
  const { sight, run, scope, query, now } = c.var.visit;
  const wished = choiceIn(query, "basis", BASES) ?? "estimated";
  const report = await sight.report({ ...scope, top: ROWS });
  const { estimated, measured } = report;
  const figures = { estimated, assumed: measured ? report.assumed : null, labelled: measured ? report.labelled : null };
  const basis = wished === "estimated" && !estimated ? "assumed" : wished;
  const trials = basis === "estimated" ? report.audit.answered : report[basis].turns;
  const trends = await run("trends", { ...scope, probes: false, basis, trials, now });

  const lead = `${plural(report.turns, "turn")}, ${count(report.labelled.turns)} with a known label`;
  return show(
    c,
    { title: "Overview", lead: trends && lead, assets: [INSIGHT_STYLES] },
    trends ? <Overview report={report} trends={trends} figures={figures} basis={basis} /> : <NoTurns />,
  );
}

interface OverviewProps {
  report: Report;
  trends: Trends;
  figures: OnBases<Figures>;
  basis: BasisName;
}

const Overview: FC<OverviewProps> = ({ report, trends, figures, basis }) => {
  const { link } = useVisit();
  const shown = figures[basis];
  // One draw stands for many turns, so among weighted counts a single review would head the list.
  const counted = basis === "estimated" ? "assumed" : basis;
  return (
    <>
      {trends.findings.length > 0 && (
        <Card
          title="Findings"
          note="Changes for the worse that began in the last two days of the range, and still stand. The figures allow for labels still to come. Evidence of 1 raises an alert."
        >
          <FindingsTable findings={trends.findings.slice(0, 2 * ROWS)} />
        </Card>
      )}
      {shown ? (
        <div class="row spread">
          <BasisSwitch basis={basis} hasEstimate={figures.estimated !== null} />
          <AuditNote report={report} />
        </div>
      ) : (
        <p class="notice">
          <strong>Recall and accuracy are not measured yet.</strong> No label says what a turn needed.{" "}
          <a href={link("review")}>Review a few turns</a>, or send users' corrections with <code>sight.correct()</code>.
        </p>
      )}
      <Headlines rates={figures} basis={basis} trends={trends} marks={marksOf(trends.timeline)} />
      <div class="columns">
        {shown && <Funnel figures={shown} basis={basis} />}
        <TimelineCard timeline={trends.timeline} />
      </div>
      {shown && (
        <div class="columns">
          <MendCard report={report} />
          <WorstTools figures={report[counted]} basis={counted} />
        </div>
      )}
      <FaultsCard report={report} />
      <AgreementCard agreement={report.agreement} />
      {trends.findings.length === 0 && (
        <p class="muted">
          <a href={link("changes")}>No check finds a change</a> in the last two days of the range.
        </p>
      )}
    </>
  );
};

const AuditNote: FC<{ report: Report }> = ({ report: { estimated, audit } }) => {
  const review = useVisit().link("review");
  const needed = audit.reviewsNeeded.retrievalRecall;
  return (
    <small>
      {estimated ? (
        <>
          <a href={review}>
            {count(audit.answered)} of {plural(audit.drawn, "draw")} reviewed
          </a>
          {audit.drawn > audit.answered && ", and the intervals allow for any answer to the rest"}
          {needed ? `. About ${count(needed)} more would give recall to ±${count(100 * audit.precision)} points.` : ""}
        </>
      ) : (
        <a href={review}>Review random turns to estimate the true rates</a>
      )}
    </small>
  );
};

const Funnel: FC<{ figures: Figures; basis: BasisName }> = ({ figures, basis }) => {
  const { link } = useVisit();
  const { retrievalRecall: recall, selectionAccuracy: selection } = figures;
  const needed = selection.total + misses(recall);
  const step = (title: string, value: number): Child => (
    <li>
      <span>{title}</span>
      <span>
        <b>{count(value)}</b> <small>{percent(value / needed)}</small>
      </span>
      <Bar share={value / needed} />
    </li>
  );
  const loss = (value: number, text: string, outcome: string): Child => (
    <li class="loss">
      <a href={link("turns", { outcome })}>
        {count(value)} {text}
      </a>
    </li>
  );
  const note =
    basis === "estimated" ? "Tools that turns needed, weighted up from the audits." : "Tools that turns needed.";
  return (
    <Card title="From needed to called" note={noted(note, basis)}>
      {needed === 0 ? (
        <Empty title="No turn needed a tool" />
      ) : (
        <ol class="funnel">
          {step("Needed, and in the catalogue", needed)}
          {loss(misses(recall), "lost in the search", "lost")}
          {step("Retrieved, or already at hand", selection.total)}
          {loss(misses(selection), "passed over by the model", "passed_over")}
          {step("Called", selection.hits)}
        </ol>
      )}
    </Card>
  );
};

const MendCard: FC<{ report: Report }> = ({ report: { mend, labelled } }) => {
  const { link } = useVisit();
  const failures = OUTCOMES.filter((outcome) => outcome !== "correct" && labelled.outcomes[outcome] > 0).sort(
    (a, b) => labelled.outcomes[b] - labelled.outcomes[a],
  );
  const most = Math.max(...failures.map((outcome) => labelled.outcomes[outcome]));
  return (
    <Card title="What to mend first" note={noted(`From ${plural(labelled.turns, "turn")}.`, "labelled")}>
      {mend ? (
        <p>
          <strong>{AREAS[mend.area]}:</strong> {count(mend.turns)} of {plural(mend.of, "explained failure")}.{" "}
          {mend.tool && (
            <>
              Start with <ToolLink tool={mend.tool.name} />, missed {plural(mend.tool.misses, "time")}
              {mend.tool.rival && (
                <>
                  , most often for <ToolLink tool={mend.tool.rival} />
                </>
              )}
              .{" "}
            </>
          )}
          {MENDS[mend.outcome]}
        </p>
      ) : (
        <Empty title="No label explains a failure" />
      )}
      <ul class="ranking">
        {failures.map((outcome) => (
          <li>
            <a href={link("turns", { outcome })}>{OUTCOME_NAMES[outcome]}</a>
            <Bar share={labelled.outcomes[outcome] / most} tone="bad" />
            <span>{count(labelled.outcomes[outcome])}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
};

const WorstTools: FC<{ figures: Figures; basis: BasisName }> = ({ figures, basis }) => {
  const rows = figures.by.tool.filter((row) => misses(row.retrievalRecall) + misses(row.selectionAccuracy) > 0);
  return (
    <Card title="Tools with the most misses" note={noted("In the search and the pick together.", basis)}>
      {rows.length === 0 ? (
        <Empty title="No tool was missed" />
      ) : (
        <div class="stacked">
          <Table
            folds
            label="Tools with the most misses"
            rows={rows}
            columns={[
              { head: "Tool", cell: ({ name }) => <ToolLink tool={name} /> },
              { head: "Recall", cell: (row) => <RateFigure rate={row.retrievalRecall} /> },
              { head: "Selection", cell: (row) => <RateFigure rate={row.selectionAccuracy} /> },
            ]}
          />
        </div>
      )}
    </Card>
  );
};
