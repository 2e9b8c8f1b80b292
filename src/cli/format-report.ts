import { sum } from "../measure/collections.js";
import { type Breakdown, type Figures, misses } from "../measure/figures.js";
import type { Area, Mend } from "../measure/mend.js";
import { describePruned } from "../measure/pruned.js";
import type { Rate } from "../measure/rate.js";
import type { Report } from "../measure/report.js";
import { RATE_TITLES, RATES } from "../measure/tally.js";
import { OUTCOMES, type Outcome } from "../measure/verdict.js";
import { agreement } from "./format-agreement.js";
import { estimate } from "./format-estimate.js";
import { searchFaults } from "./format-search-faults.js";
import { fraction, number, paragraph, percent, plural, print, rateCells, table } from "./text.js";

const ROWS = 5;
const MODEL_ROWS = 12;

/** What happened, and what to do about it. */
export const OUTCOME_TEXT: Record<Outcome, [what: string, cure?: string]> = {
  correct: ["the right tools were called, or none where none was needed"],
  not_retrieved: ["no search returned the tool", "Add the words that users ask with to its description."],
  not_in_catalogue: ["the tool was not in the catalogue", "Add it, or look for a lost server or a name collision."],
  never_searched: ["the model never searched", "Tell it to search before it answers, or stop deferring the tool."],
  search_failed: ["every search returned an error", "Check the search back end."],
  wrong_pick: [
    "the tool was offered and another was called",
    "Say in the prompt when to use which, or try another model.",
  ],
  no_pick: ["the tool was offered and was not called", "Tell the model to act and to finish, or try another model."],
  extra_call: ["a tool was called besides the right ones", "Say in the prompt when to use which."],
  needless_call: ["a tool was called where none was needed", "Say in the prompt when to answer without a tool."],
  wrong_arguments: ["the right tool got the wrong arguments", "Describe the arguments in the tool's schema."],
  unexplained: ['the label says only "wrong"'],
  unknown: ["what was not recorded could explain it"],
};

const AREA_TITLES: Record<Area, string> = {
  catalogue: "the catalogue",
  prompt_and_model: "the prompt and model",
  search_back_end: "the search back end",
};

/** The report for people. It ends with what to mend first. */
export function formatReport(report: Report): string {
  const faults = searchFaults(report.searchFaults, report.assumed.by.agent.length > 1 || report.catalogues.length > 1);
  const pruned = report.pruned ? paragraph(describePruned(report.pruned)).map((line) => line.trimStart()) : [];
  if (report.turns === 0) return print([noTurns(report), pruned, ...faults, unjoined(report)]);
  const { labelled } = report;
  return print([
    heading(report),
    pruned,
    rates(report),
    estimate(report),
    outcomes("Outcomes (labelled)", labelled),
    counts(labelled),
    worst("Tools with the most misses (labelled)", labelled.by.tool.filter(hasMisses), ROWS),
    labelled.by.model.length > 1 ? worst("Models (labelled)", labelled.by.model, MODEL_ROWS) : [],
    labelled.by.agent.length > 1 ? worst("Agents (labelled)", labelled.by.agent, MODEL_ROWS) : [],
    agreement(report.agreement),
    signals(report),
    ...faults,
    unjoined(report),
    advice(report),
  ]);
}

function noTurns({ signals: { failures } }: Report): string[] {
  if (Object.keys(failures).length > 0) return [`No turns: every model call failed (${causes(failures)}).`];
  return [
    "No turns here. Check --store and any filter, and that the app calls the model through the wrapped client.",
    "A script must await sight.close() before it ends. To find the cause, run: toolsight doctor",
  ];
}

function causes(failures: Record<string, number>): string {
  return Object.entries(failures)
    .map(([cause, count]) => `${number(count)} ${cause}`)
    .join(", ");
}

function heading({ turns, labelled, signals, catalogues }: Report): string[] {
  const left = [
    ...(signals.partialTurns ? [`${number(signals.partialTurns)} partial`] : []),
    ...(signals.forcedTurns ? [`${number(signals.forcedTurns)} forced`] : []),
  ];
  const outside = left.length > 0 ? `; ${left.join(" and ")} outside the rates` : "";
  return [
    `${plural(turns, "turn")}, ${number(labelled.turns)} with a known label (${percent(labelled.turns / turns)})${outside}`,
    ...catalogues.slice(0, ROWS).map(({ agent, tools, deferred, changes }) => {
      const changed = changes > 0 ? `; ${plural(changes + 1, "catalogue version")} seen` : "";
      return `Agent ${agent}: ${plural(tools, "tool")} at its latest turn, ${number(deferred)} deferred${changed}`;
    }),
  ];
}

function rates({ labelled, assumed, measured }: Report): string[] {
  const rows = RATES.map((name) => [
    RATE_TITLES[name],
    ...rateCells(labelled[name]),
    "",
    ...(measured || name === "firstSearchRecall" ? rateCells(assumed[name]) : ["not measured yet"]),
  ]);
  return [
    "Rates",
    ...table("lrrllrrl", [
      ["", "labelled", "hits/n", "95% interval", "", "assumed", "hits/n", "95% interval"],
      ...rows,
    ]),
    ...paragraph("Labelled: turns with a known label. Exact for an eval; too low if only failures get corrected."),
    ...paragraph("Assumed: all turns, taking silence for success. A ceiling, which falls as corrections come in."),
  ];
}

export function outcomes(title: string, { outcomes: counted }: Pick<Figures, "outcomes">): string[] {
  const rows = OUTCOMES.filter((outcome) => counted[outcome] > 0)
    .sort((a, b) => counted[b] - counted[a])
    .map((outcome) => [number(counted[outcome]), outcome, OUTCOME_TEXT[outcome][0]]);
  return rows.length > 0 ? [title, ...table("rll", rows)] : [];
}

function counts({ turns, noToolRequests: noTool, lookalikeRankedFirst: lookalike }: Figures): string[] {
  if (turns === 0) return [];
  const pairs = lookalike.pairs
    .slice(0, ROWS)
    .map(({ wanted, got, count }) => [number(count), `${got} in place of ${wanted}`]);
  const fates = `${number(noTool.searched)} searched, ${number(noTool.withCandidates)} got candidates, ${number(noTool.withCall)} called a tool`;
  return [
    `No-tool requests (labelled): ${number(noTool.total)}${noTool.total > 0 ? `; ${fates}` : ""}`,
    `Look-alikes ranked first (labelled): ${number(lookalike.total)}${lookalike.total > 0 ? `; ${number(lookalike.sameServer)} from the same server` : ""}`,
    ...table("rl", pairs),
  ];
}

function hasMisses(row: Breakdown): boolean {
  return misses(row.retrievalRecall) + misses(row.selectionAccuracy) > 0;
}

function worst(title: string, rows: Breakdown[], limit: number): string[] {
  if (rows.length === 0) return [];
  const cell = (rate: Rate): string => (rate.total > 0 ? fraction(rate) : "-");
  const cells = rows
    .slice(0, limit)
    .map((row) => [row.name, ...[row.retrievalRecall, row.selectionAccuracy, row.turnAccuracy].map(cell)]);
  return [title, ...table("lrrr", [["", "retrieved", "called when offered", "turns correct"], ...cells])];
}

function signals({ turns, signals: seen }: Report): string[] {
  const some = (parts: [number, string][]): string =>
    parts.flatMap(([count, what]) => (count > 0 ? [`${number(count)} ${what}`] : [])).join(", ");
  const failed = sum(Object.values(seen.failures));
  const { input, output, cacheRead, definitionsSpared } = seen.tokens;
  const tokens = some([
    [cacheRead, "from cache"],
    [definitionsSpared, "spared by deferring (estimated)"],
  ]);
  const searches = some([
    [seen.emptySearches, "empty"],
    [seen.failedSearches, "failed"],
    [seen.repeatedSearches, "found nothing new"],
    [seen.searchesMissingNamedTool, "lacked a tool they named"],
    [seen.unansweredSearches, "with no result seen"],
  ]);
  const calls = some([
    [seen.callsNotOffered, "to tools not loaded"],
    [seen.callsToUnknownTools, "to tools that do not exist"],
    [seen.callsWithInvalidArguments, "broke the schema"],
    [seen.toolErrors, "failed"],
    [seen.callsFromCode, "from code"],
  ]);
  return [
    "Signals that need no label",
    ...table("lrl", [
      ["Turns that searched", number(seen.turnsWithSearch), `${percent(seen.turnsWithSearch / turns)} of turns`],
      ["Abandoned turns", number(seen.abandonedTurns), "unlabelled, searched and called nothing"],
      ["Searches", number(seen.searches), searches],
      ["Tool calls", number(seen.calls), calls],
      ["Model calls", number(seen.exchanges), failed > 0 ? `failed: ${causes(seen.failures)}` : ""],
      ["Tokens in", number(input), tokens],
      ["Tokens out", number(output)],
    ]),
  ];
}

function unjoined({ labels }: Report): string[] {
  if (labels.pending + labels.ambiguous === 0) return [];
  return [
    `Labels that score nothing: ${number(labels.pending)} waiting for a turn, ${number(labels.ambiguous)} ambiguous`,
    ...table(
      "lll",
      labels.unjoined.slice(0, ROWS).map(({ id, reference, status }) => [status, reference, id]),
    ),
  ];
}

function advice({ mend, labelled }: Report): string[] {
  if (mend) return [...paragraph(explain(mend)).map((line) => line.trim()), `Mend first: ${AREA_TITLES[mend.area]}.`];
  if (labelled.turns === 0) {
    return [
      "To tell the catalogue from the prompt and model, send labels: sight.correct(message.id, { expected: [name] }).",
      "Mend first: not measured yet.",
    ];
  }
  if (labelled.outcomes.correct === labelled.turns) return ["Mend first: nothing. Every labelled turn was correct."];
  return ["The failed turns do not say what was needed. Correct them with `expected`.", "Mend first: not known yet."];
}

function explain({ area, turns, of, outcome, tool }: Mend): string {
  const [what, cure = ""] = OUTCOME_TEXT[outcome];
  const rival = tool?.rival === undefined ? "" : `, most often losing to ${tool.rival}`;
  const start = tool ? ` Start with ${tool.name}: ${plural(tool.misses, "such turn")}${rival}.` : "";
  const narrow = rival && outcome === "not_retrieved" ? " Narrow the rival's." : "";
  const share = `${number(turns)} of ${plural(of, "explained failure")} lie with ${AREA_TITLES[area]}`;
  return `${share}. Most often ${what}.${start} ${cure}${narrow}`;
}
