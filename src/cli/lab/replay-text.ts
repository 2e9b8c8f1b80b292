import type { Curve } from "../../lab/curve/curve.js";
import type { Miss } from "../../lab/replay/misses.js";
import type { ReplayReport } from "../../lab/replay/report.js";
import { misses } from "../../measure/figures.js";
import type { Rate } from "../../measure/rate.js";
import { cut, excerpt } from "../../support/cut.js";
import { some } from "../../support/numbers.js";
import { interval, number, paragraph, percent, plural, print, printable, rateCells, table } from "../text.js";

const ROWS = 10;
const TAG_ROWS = 30;
const [NAME_WIDTH, TEXT_WIDTH, RESULTS] = [64, 200, 10];

const CAUSES: Record<Miss["missed"][number]["cause"], string> = {
  not_retrieved: "",
  not_in_catalogue: " (not in the catalogue)",
  loaded_by_name: " (the model loaded it by name)",
};

export interface DrawnCurve extends Curve {
  file: string;
}

/** The replay for people. It starts with the result and what to do. */
export function formatReplay(report: ReplayReport, curve?: DrawnCurve): string {
  const sections = [headline, rates, agreement, basis, tags, tools, lookalikes, missed].map((each) => each(report));
  return print([...sections, curve ? points(curve) : []]);
}

/** Escaped before a table measures it. */
const name = (text: string): string => printable(cut(text, NAME_WIDTH));
const quoted = (text: string): string => `"${excerpt(text, TEXT_WIDTH)}"`;
const share = ({ value }: Rate): string => (value === null ? "no data" : percent(value));
const more = (total: number, shown: number): string[] =>
  total > shown ? [`  and ${number(total - shown)} more, which --json lists`] : [];

function headline(report: ReplayReport): string[] {
  const { anyHit, topK, caveat } = report;
  const result =
    anyHit.total === 0
      ? "No request needs a search, so there is no recall to measure."
      : `An expected tool was in the top ${number(topK)} for ${number(anyHit.hits)} of ${plural(anyHit.total, "request")} (${share(anyHit)}).`;
  return [result, ...advice(report).flatMap(paragraph), ...paragraph(caveat)];
}

function advice({ needs, notInCatalogue, searches, by, retrievalRecall }: ReplayReport): string[] {
  const lines = [];
  if (notInCatalogue.length > 0) {
    const names = notInCatalogue.map((tool) => name(tool.name));
    lines.push(`The catalogue lacks ${some(names, 3)}. Add what is missing, or correct the requests.`);
  }
  if (searches.errors[0]) {
    lines.push(
      `${plural(searches.failed, "search", "searches")} failed, most often with: ${quoted(searches.errors[0].name)}`,
    );
  }
  const [worst] = by.tool;
  if (worst && misses(retrievalRecall) > 0 && searches.failed < searches.total) {
    const lost = `${number(misses(worst.retrievalRecall))} of ${number(worst.retrievalRecall.total)} missed`;
    lines.push(
      `Mend ${name(worst.name)} first (${lost}): add the words that users ask with. toolsight suggest finds them.`,
    );
  }
  return lines.length === 0 && needs.searchable > 0 ? ["Every needed tool was found."] : lines;
}

function rates(report: ReplayReport): string[] {
  const { ranker, catalogue, requests, topK, searches, noToolRequests: noTool, tokens, lookalikeRankedFirst } = report;
  const count = (title: string, value: number, rest: string): string[] => [title, number(value), "", "", rest];
  const atHand = tokens.atHand > 0 ? `, beside ${number(tokens.atHand)} at hand` : "";
  const isRanking = report.rankedFirst.total === report.anyHit.total;
  const rows = [
    [`Any hit in the top ${number(topK)}`, ...rateCells(report.anyHit), "of requests"],
    ["Retrieval recall", ...rateCells(report.retrievalRecall), "of needs, as in production"],
    ["Ranked first", ...rateCells(report.rankedFirst), isRanking ? "of requests" : "this ranker's order is no ranking"],
    ["No match", ...rateCells(report.noMatch), "of requests"],
    isRanking ? count("Look-alike first", lookalikeRankedFirst.total, "requests") : [],
    count("Failed searches", searches.failed, `of ${number(searches.total)}`),
    noTool.total > 0 ? count("No-tool with candidates", noTool.withCandidates, `of ${number(noTool.total)}`) : [],
  ].filter((row) => row.length > 0);
  return [
    `${ranker}: ${plural(requests.total, "request")}, ${plural(catalogue.searchable, "tool")} to search`,
    ...table("lrrll", rows),
    `  A request loads about ${number(tokens.loadedPerRequest)} tokens of definitions${atHand}. The whole catalogue is ${number(tokens.catalogue)}.`,
  ];
}

function agreement({ agreement: found, topK }: ReplayReport): string[] {
  if (!found) return [];
  const { needs, longest, unreachable } = found;
  const notes = [
    `Needs found by both: ${number(needs.both)}; only as recorded: ${number(needs.onlyRecorded)}; only in replay: ${number(needs.onlyReplay)}; by neither: ${number(needs.neither)}.`,
    longest > 0 && longest !== topK
      ? `The longest recorded result has ${plural(longest, "tool")}, so -k ${longest} may be fairer.`
      : "",
    unreachable > 0 ? `Recorded results left out, as not searchable in this catalogue: ${number(unreachable)}.` : "",
  ];
  return [
    `Agreement with ${plural(found.searches, "recorded search", "recorded searches")}`,
    ...table("lrrll", [
      ["Same first tool", ...rateCells(found.sameFirst), "of searches"],
      [`Overlap of the top ${number(topK)}`, ...rateCells(found.overlap), "of recorded results"],
      ["Same hit or miss", ...rateCells(found.sameVerdict), "of needs"],
    ]),
    ...notes.flatMap(paragraph),
  ];
}

function basis({ searches, needs, notes, agreement: found }: ReplayReport): string[] {
  const words = searches.total - searches.recorded;
  const counts: [number, string][] = [
    [searches.recorded, "searches with the model's recorded query"],
    [words, "searches with the user's words, which a model would reword"],
    [searches.patternsAsWords, "recorded regular expressions, reduced to their words for this ranker"],
    [searches.severalPerRequest, "requests with several searches, of which any may hit"],
    [searches.byName, "recorded loads by name, not replayed, since no ranker answers them"],
    [needs.loadedByName, "needs that the model loaded by name, and that count as misses here"],
    [needs.atHand, "needs at hand, in no rate, since they take no search"],
    [needs.notInCatalogue, "needs not in the catalogue: never a hit, and outside retrieval recall"],
  ];
  const rows = counts.flatMap(([count, what]) => (count > 0 ? [[number(count), what]] : []));
  const unknown = found
    ? []
    : ["No recorded search has results to compare with, so agreement with your ranker is unknown."];
  return ["What this rests on", ...table("rl", rows), ...[...unknown, ...notes].flatMap(paragraph)];
}

function tags({ by: { tag } }: ReplayReport): string[] {
  if (!tag) return [];
  const rows = tag.values
    .slice(0, TAG_ROWS)
    .map((row) => [
      name(row.value ?? "(none)"),
      number(row.requests),
      share(row.anyHit),
      ...rateCells(row.retrievalRecall),
    ]);
  return [
    `By ${name(tag.name)}, worst first`,
    ...table("lrrrrl", [["", "requests", "any hit", "recall", "needs"], ...rows]),
    ...more(tag.values.length, TAG_ROWS),
  ];
}

function tools({ by }: ReplayReport): string[] {
  const missing = by.tool.filter((row) => misses(row.retrievalRecall) > 0);
  if (missing.length === 0) return [];
  const rows = missing.slice(0, ROWS).map((row) => [name(row.name), ...rateCells(row.retrievalRecall)]);
  return ["Recall of the tools with the most misses", ...table("lrrl", rows), ...more(missing.length, ROWS)];
}

function lookalikes({ lookalikeRankedFirst: { pairs } }: ReplayReport): string[] {
  if (pairs.length === 0) return [];
  const rows = pairs.slice(0, ROWS).map(({ wanted, got, count }) => [number(count), name(wanted), name(got)]);
  return ["Look-alikes ranked first", ...table("rll", [["", "wanted", "got"], ...rows]), ...more(pairs.length, ROWS)];
}

function missed({ misses: { total, items, tools: only } }: ReplayReport): string[] {
  const title = only ? `Requests that missed ${only.map(name).join(" or ")}` : "Requests with a miss";
  if (items.length === 0) return only ? [`${title}: ${number(total)}`] : [];
  const rest = total > items.length ? ` of ${number(total)} (--misses and --tool choose others)` : "";
  return [`${title}: ${number(items.length)}${rest}`, ...items.flatMap(missLines)];
}

function missLines({ id, text, missed: lost, searches }: Miss): string[] {
  const wanted = lost.map((need) => `${need.tools.map(name).join(" or ")}${CAUSES[need.cause]}`);
  const got = searches.flatMap(({ query, returned, error }) => {
    const names = [...returned.slice(0, RESULTS).map(name), ...(returned.length > RESULTS ? ["…"] : [])];
    return [
      ...(query === undefined ? [] : [`    query   ${quoted(query)}`]),
      error === undefined ? `    got     ${names.join(", ") || "nothing"}` : `    failed  ${cut(error, TEXT_WIDTH)}`,
    ];
  });
  return [`  ${name(id)}${text === "" ? "" : `: ${quoted(text)}`}`, `    missed  ${wanted.join(", ")}`, ...got];
}

function points({ file, points: list, method, caveats, seed }: DrawnCurve): string[] {
  const rows = list.map(({ size, random, lookalike }) => [
    number(size),
    ...[random, lookalike].flatMap(({ retrievalRecall: rate }) => [share(rate), interval(rate)]),
  ]);
  const needs = plural(list[0]?.random.retrievalRecall.total ?? 0, "need");
  return [
    `Retrieval recall by catalogue size (${needs}, seed ${seed}), drawn in ${file}`,
    ...table("rrlrl", [["tools", "random", "", "look-alikes"], ...rows]),
    ...paragraph([...method, ...caveats].join(" ")),
  ];
}
