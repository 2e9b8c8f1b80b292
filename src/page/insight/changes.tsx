import type { Context } from "hono";
import type { Child, FC } from "hono/jsx";
import type { SearchFaults } from "../../measure/search-report.js";
import type { ChangeDetail, Explanation } from "../../store/insight/change.js";
import { InvalidInputError } from "../../support/errors.js";
import { CHECK_NAMES, CHECKS, type CheckName } from "../../watch/checks.js";
import { Basis, Card, Empty, RateFigure, Time, ToolLink } from "../components.js";
import { duration, percent, plural } from "../format.js";
import { show } from "../layout.js";
import { choiceIn, timeIn } from "../scope.js";
import { type PageEnv, useVisit } from "../visit.js";
import { CatalogueCard, nearOnset } from "./catalogue.js";
import { Chart } from "./chart.js";
import { CHECK_TEXT } from "./checks.js";
import { LosersCard, ModelsCard, StageCard, TakersCard, turnsAfter } from "./comparison.js";
import { EmptySearches } from "./faults.js";
import { evidenceText, FindingsTable } from "./findings.js";
import { ToolOrNone } from "./parts.js";
import { INSIGHT_STYLES } from "./styles.js";
import { marksOf, TimelineCard } from "./timeline.js";

const FINDINGS_SHOWN = 2 * CHECK_NAMES.length;

export async function showChanges(c: Context<PageEnv>): Promise<Response> {
  const { run, sight, scope, query, now } = c.var.visit;
  const check = choiceIn(query, "check", CHECK_NAMES);
  const [since, end = scope.to] = [timeIn(query, "since", now), timeIn(query, "at", now)];
  const at = end === undefined ? undefined : Math.min(end, now);
  if (since !== undefined && since > (at ?? now)) throw new InvalidInputError("since must be before at, to and now");
  const detail = await run("change", { agent: scope.agent, from: scope.from, check, since, at, now });
  const { explanation } = detail;
  const report =
    explanation?.check === "empty_searches"
      ? await sight.report({ agent: explanation.agent, ...explanation.spans.after, top: 8 })
      : undefined;

  const findings = detail.findings.filter(({ change }) => change || !explanation).slice(0, FINDINGS_SHOWN);
  const lead = (
    <>
      {explanation?.agent === undefined ? "As" : `Agent ${explanation.agent}, as`} of <Time at={detail.at} />
    </>
  );
  return show(
    c,
    { title: "What changed", lead, picker: "dates", assets: [INSIGHT_STYLES] },
    <>
      {explanation ? (
        <Explained detail={detail} explanation={explanation} empty={report?.searchFaults.latestEmpty} />
      ) : (
        <Nothing detail={detail} check={check} />
      )}
      {findings.length > 0 && (
        <Card
          title="Checks"
          note="Each sets the last two days against the week before. Its figures allow for labels still to come."
        >
          <FindingsTable findings={findings} at={detail.at < now ? detail.at : undefined} />
        </Card>
      )}
    </>,
  );
}

const Nothing: FC<{ detail: ChangeDetail; check?: CheckName }> = ({ detail: { findings, timeline }, check }) => {
  if (findings.length === 0) {
    return (
      <Empty title="No turns to compare">The checks read the nine days before this time, and found no turn.</Empty>
    );
  }
  return (
    <>
      <p class="notice">
        <strong>{check ? `${CHECK_TEXT[check].title}: nothing has changed.` : "Nothing has changed."}</strong>{" "}
        {check ? "This check finds no" : "No check finds a"} change for the worse that began in the last two days and
        still stands. For an earlier incident, end the range during it. Recall and accuracy are checked only while
        corrections, probes or audits come in.
      </p>
      <TimelineCard timeline={timeline} />
    </>
  );
};

interface ExplainedProps {
  detail: ChangeDetail;
  explanation: Explanation;
  empty?: SearchFaults["latestEmpty"];
}

const Explained: FC<ExplainedProps> = ({ detail: { timeline }, explanation, empty = [] }) => {
  const { check, gauge, basis, spans, comparison } = explanation;
  const marks = [...marksOf(timeline), { at: spans.after.from, label: "onset", isOnset: true }];
  const title = titleOf(explanation);
  const catalogue = <CatalogueCard change={explanation.catalogue} onset={spans.after.from} />;
  const fitsBeside = (explanation.catalogue?.edits.length ?? 0) + timeline.events.length <= 4;
  return (
    <>
      <Summary explanation={explanation} />
      <div class="columns">
        <Card title={title}>
          <dl class="sides">
            {(["before", "after"] as const).map((side) => (
              <div>
                <dt>
                  {side === "before" ? "Before" : "After"}: {duration(spans[side].to - spans[side].from)}{" "}
                  <Basis name={basis} />
                </dt>
                <dd>
                  <RateFigure large rate={gauge[side]} />
                </dd>
              </div>
            ))}
          </dl>
          <Chart title={title} basis={basis} trend={gauge.trend} marks={marks} />
        </Card>
        <div class="pile">
          {fitsBeside && catalogue}
          <TimelineCard timeline={timeline} />
        </div>
      </div>
      {CHECKS[check].suspect === "model" && <ModelsCard gauge={gauge} />}
      {empty.length > 0 && (
        <Card title="What was searched for">
          <EmptySearches searches={empty} />
        </Card>
      )}
      <TakersCard explanation={explanation} />
      {!fitsBeside && catalogue}
      <StageCard comparison={comparison} probes={basis === "probe"} />
      <div class="columns">
        <LosersCard kind="tool" explanation={explanation} />
        <LosersCard kind="server" explanation={explanation} />
      </div>
    </>
  );
};

function titleOf({ check, gauge: { of } }: Explanation): string {
  if (of === undefined) return CHECK_TEXT[check].title;
  if (check === "server_tools") return `Turns with the tools of ${of}`;
  return `${check === "tool_recall" ? "Retrieval recall" : "Selection accuracy"} of ${of}`;
}

const Summary: FC<{ explanation: Explanation }> = ({ explanation }) => {
  const { link, now } = useVisit();
  const { agent, check, finding, gauge, spans, basis } = explanation;
  const [before, after] = [gauge.before?.value ?? undefined, gauge.after?.value ?? undefined];
  const since = spans.after.from;
  const moved =
    before === undefined || after === undefined
      ? "is not measured on both sides of"
      : `${finding ? (after < before ? "fell" : "rose") : "went"} from ${percent(before)} to ${percent(after)} around`;
  const tool = CHECKS[check].per === "tool" ? gauge.of : undefined;
  const turns = { ...turnsAfter(explanation, now), ...CHECK_TEXT[check].turns, tool };
  const tone = finding ? (finding.evidence >= 1 ? "bad" : "warn") : "";
  return (
    <section class={`notice summary ${tone}`} aria-label="Summary">
      <h2>
        {titleOf(explanation)} {moved} <Time at={since} /> <Basis name={basis} />
      </h2>
      {finding && (
        <p>
          {causeOf(explanation)} {CHECK_TEXT[check].advice}
        </p>
      )}
      <p class="verdict">
        {finding
          ? `The evidence is ${evidenceText(finding.evidence)}, where 1 raises an alert${finding.evidence < 1 ? ": this may be noise" : ""}.`
          : "The check finds no change for the worse here: any difference is too slight, or the turns too few."}{" "}
        <a href={link("turns", turns)}>See the turns</a> ·{" "}
        <a href={link("changes", { agent, check, since, at: spans.after.to - 1, from: undefined, to: undefined })}>
          Lasting link
        </a>
      </p>
    </section>
  );
};

function causeOf({ check, finding, gauge, comparison, catalogue, spans }: Explanation): Child {
  const [taker] = comparison.takers;
  if (CHECKS[check].suspect !== "tool") return undefined;
  const [removed] = catalogue?.edits.filter(({ kind, name }) => kind === "removed" && name === taker?.wanted) ?? [];
  if (removed)
    return (
      <>
        <ToolLink tool={removed.name} /> was removed, and users still need it.
      </>
    );
  if (!taker || (gauge.of !== undefined && taker.wanted !== gauge.of)) {
    const suspect = finding?.change?.suspect.name;
    return (
      suspect !== undefined && (
        <>
          The tool to look at is <ToolLink tool={suspect} />.
        </>
      )
    );
  }
  const edit = catalogue?.edits.find(({ name }) => name === taker.got);
  return (
    <>
      <ToolLink tool={taker.got} />
      {edit && catalogue?.event && `, ${edit.kind} ${nearOnset(catalogue.event.began.from, spans.after.from)},`} took
      requests that needed <ToolOrNone name={taker.wanted} />: it was called in {plural(taker.called, "such turn")}, and
      ranked first in {taker.rankedFirst}.
    </>
  );
}
