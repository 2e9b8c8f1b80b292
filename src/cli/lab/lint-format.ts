import { SEVERITIES } from "../../lab/lint/choices.js";
import type { LintReport } from "../../lab/lint/report.js";
import type { Finding } from "../../lab/lint/rule.js";
import { listed } from "../../lab/lint/text.js";
import { groupBy } from "../../measure/collections.js";
import { number, paragraph, plural, print, printable, table } from "../text.js";

/** Up to this many findings are all printed. Past it, the worst few of each rule are. */
const FEW = 20;
const WORST = 2;
const STALE_SHOWN = 5;

interface View {
  rule?: string[];
  pairs?: number;
  baseline?: string;
  updateBaseline?: boolean;
}

function tally(findings: Finding[]): string {
  const bySeverity = groupBy(findings, ({ severity }) => severity);
  return SEVERITIES.flatMap((severity) => {
    const group = bySeverity.get(severity);
    return group ? plural(group.length, severity) : [];
  }).join(", ");
}

function heading(report: LintReport, fresh: Finding[], { baseline, updateBaseline }: View): string[] {
  const { catalogue, counts, passed, failOn } = report;
  const verdict = passed ? "Passed" : `Failed (--fail-on ${failOn})`;
  const found = fresh.length > 0 ? tally(fresh) : `nothing ${baseline ? "new" : "found"}`;
  const accepted = baseline ? `, and ${number(counts.accepted)} accepted in ${baseline}` : "";
  const upfront = catalogue.upfrontTokens === null ? "" : `, ${number(catalogue.upfrontTokens)} of them not deferred`;
  return [
    updateBaseline
      ? `Accepted ${plural(counts.accepted, "finding")} in ${baseline}.`
      : `${verdict}: ${found}${accepted}.`,
    `${catalogue.source}: ${plural(catalogue.tools, "tool")}, about ${number(catalogue.tokens)} tokens${upfront}. Ranker: ${report.ranker}.`,
    ...report.notes,
  ];
}

function indented(text: string): string[] {
  return paragraph(printable(text)).map((line) => `  ${line}`);
}

function section(rule: string, findings: Finding[], most: number, whole: boolean): string[] {
  const shown = findings.slice(0, most);
  const lines = [...groupBy(shown, ({ fix }) => fix)].flatMap(([fix, group]) => [
    ...paragraph(fix),
    ...group.flatMap(({ severity, tools, evidence }) => [
      `  - ${severity}: ${(whole ? tools.join(", ") : listed(tools)) || "the catalogue"}`,
      ...indented(evidence),
    ]),
  ]);
  const more = findings.length - shown.length;
  return [`${rule}: ${tally(findings)}`, ...lines, ...(more > 0 ? [`  ${number(more)} more: --rule ${rule}`] : [])];
}

function pairsTable({ pairs, similarity }: LintReport): string[] {
  const rows = pairs.map(({ tools, score, similarity, neighbours }) => {
    const sides = tools.map((tool, side) => `${tool} (${neighbours[side]})`);
    return `  ${score.toFixed(2).padStart(5)}  ${similarity.toFixed(2).padStart(10)}  ${sides.join("  ")}`;
  });
  return [
    `Most confusable pairs, by ${similarity.by}. In brackets: a tool's near neighbours, from similarity ${similarity.near}.`,
    "  score  similarity  tools",
    ...rows,
  ];
}

function staleEntries({ stale }: LintReport, most: number): string[] {
  if (stale.length === 0) return [];
  return [
    `${plural(stale.length, "entry of the baseline is", "entries of the baseline are")} stale: --update-baseline drops what is no longer found.`,
    ...stale.slice(0, most).map(({ rule, key }) => `  ${rule}: ${key}`),
    ...(stale.length > most ? [`  and ${number(stale.length - most)} more`] : []),
  ];
}

export function formatLint(report: LintReport, view: View): string {
  const fresh = report.findings.filter(({ accepted }) => !accepted);
  const byRule = [...groupBy(fresh, ({ rule }) => rule)];
  const brief = !view.rule && fresh.length > FEW;
  const blocks = [
    heading(report, fresh, view),
    brief
      ? table(
          "ll",
          byRule.map(([rule, findings]) => [rule, tally(findings)]),
        )
      : [],
    ...byRule.map(([rule, findings]) =>
      section(rule, findings, brief ? WORST : findings.length, view.rule !== undefined),
    ),
    view.pairs ? pairsTable(report) : [],
    staleEntries(report, view.rule ? report.stale.length : STALE_SHOWN),
    report.passed ? [] : [`To accept these: ${view.baseline ? "" : "--baseline FILE "}--update-baseline`],
  ];
  return print(blocks);
}
