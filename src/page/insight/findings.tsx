import type { FC } from "hono/jsx";
import type { AgentFinding } from "../../store/insight/findings.js";
import { CHECKS } from "../../watch/checks.js";
import { Badge, Basis, Table, Time } from "../components.js";
import { count, percent } from "../format.js";
import { useVisit } from "../visit.js";
import { CHECK_TEXT } from "./checks.js";

const Verdict: FC<{ finding: AgentFinding }> = ({ finding: { evidence, change } }) => {
  if (!change) return <span class="muted">No change found</span>;
  return evidence >= 1 ? <Badge tone="bad">Changed</Badge> : <Badge tone="warn">Possibly</Badge>;
};

/** `at` is when the checks looked, where that is neither now nor the end of the range. */
export const FindingsTable: FC<{ findings: AgentFinding[]; at?: number }> = ({ findings, at }) => {
  const { link, scope } = useVisit();
  const showsAgent = scope.agent === undefined && new Set(findings.map(({ agent }) => agent)).size > 1;
  const anyChange = findings.some(({ change }) => change);
  const details = [
    {
      head: "Change",
      cell: ({ change }: AgentFinding) =>
        change && (
          <span class="unbroken">
            {percent(change.before)} → <b>{percent(change.after)}</b> <small>n = {count(change.trials)} after</small>{" "}
            <Basis name={change.basis === "all_turns" ? "label-free" : change.basis} />
          </span>
        ),
    },
    { head: "Since", cell: ({ change }: AgentFinding) => change && <Time at={change.since} /> },
  ];
  return (
    <Table
      folds
      label="Checks"
      rows={findings}
      columns={[
        {
          head: "Check",
          cell: ({ agent, check, change }) => (
            <div class="wide">
              {change ? (
                <a href={link("changes", { agent, check, at })}>{CHECK_TEXT[check].title}</a>
              ) : (
                CHECK_TEXT[check].title
              )}{" "}
              {change && CHECKS[check].per !== "agent" && <code>{change.suspect.name}</code>}{" "}
              {showsAgent && <small>{agent}</small>}
            </div>
          ),
        },
        { head: "Finding", cell: (finding) => <Verdict finding={finding} /> },
        ...(anyChange ? details : []),
        { head: "Evidence", numeric: true, cell: ({ evidence }) => evidenceText(evidence) },
      ]}
    />
  );
};

/** Rounded down, so that 1.0 is never short of the bar. */
export function evidenceText(evidence: number): string {
  return (Math.floor(Math.max(0, evidence) * 10) / 10).toFixed(1);
}
