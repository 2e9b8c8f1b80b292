import type { Gain } from "../../lab/suggest/gain.js";
import type { Suggested } from "../../lab/suggest/suggest.js";
import { LEAST_DISTINCT, type Validation } from "../../lab/suggest/validate.js";
import { fraction, number, paragraph, percent, plural, print, table } from "../text.js";

const TOOLS_SHOWN = 10;

export interface SuggestReport extends Omit<Suggested, "descriptions" | "unlisted"> {
  out: string;
  warning: string | null;
  catalogue: { source: string; tools: number };
  requests: { source: string; total: number };
  ranker: string;
  topK: number;
  caveat: string;
  unlisted: { total: number; words?: string[] };
  notes: string[];
}

export function isWorrying({ heldOut }: SuggestReport): boolean {
  return heldOut.verdict === "harms" || heldOut.losers.some(({ beyondNoise }) => beyondNoise);
}

/** Held-out requests are drawn from the same few tools, so nothing in them shows how narrow they are. */
export function warningOn({ measured, unmeasured }: Pick<Suggested, "measured" | "unmeasured">): string | null {
  if (measured >= unmeasured) return null;
  return (
    `These requests need only ${number(measured)} of the ${plural(measured + unmeasured, "searchable tool")}. ` +
    "If your traffic needs others too, the gain will be far smaller than is measured here, and they may lose unseen. " +
    "Give it a random sample of all requests."
  );
}

export function formatSuggestions(report: SuggestReport): string {
  const notes = ["Notes", ...notesOn(report).flatMap(paragraph)];
  const warning = report.warning === null ? [] : ["Warning", ...paragraph(report.warning)];
  return print([
    warning,
    headOf(report),
    figuresOf(report),
    losersOf(report),
    wordsOf(report),
    fillersOf(report),
    notes,
  ]);
}

function headOf(report: SuggestReport): string[] {
  const { out, additions, catalogue, requests, heldOut } = report;
  const from = plural(requests.total, "request");
  if (additions.length === 0) {
    const why =
      "A tool that its requests already rank first is left alone, and a word that the catalogue lacks must be in two " +
      "distinct requests, of two users where they are known.";
    return [`Wrote ${out} with no words added, from ${from}.`, ...paragraph(`${why} ${verdictOf(heldOut)}`)];
  }
  const next = isWorrying(report)
    ? "Do not ship it as it is: see the tools that lose."
    : "Read the words, then check it with toolsight gate, at best on newer requests.";
  const worded = additions.filter(({ words }) => words.length > 0).length;
  const filled = additions.filter(({ fillers }) => fillers.length > 0).length;
  const what = `words for ${number(worded)} of ${plural(catalogue.tools, "tool")}`;
  return [
    `Wrote ${out}, with ${what}${filled > 0 ? ` and fillers for ${number(filled)}` : ""}, from ${from}.`,
    ...paragraph(`${verdictOf(heldOut)} ${next}`),
  ];
}

function verdictOf({ verdict, anyHit }: Validation): string {
  const distinct = plural(anyHit.distinct, "distinct request");
  return {
    helps: "The words help on requests that they were not learnt from.",
    harms: "The words do harm on requests that they were not learnt from.",
    unclear: "It cannot tell whether words help: the change on held-out requests is within noise.",
    too_few: `It cannot tell whether words help: ${distinct} needed a search, and it takes ${LEAST_DISTINCT}.`,
  }[verdict];
}

function points(share: number): string {
  return `${share < 0 ? "-" : "+"}${Math.abs(100 * share).toFixed(1)}`;
}

function figuresOf({ heldOut, ranker, topK }: SuggestReport): string[] {
  if (heldOut.verdict === "too_few") return [];
  const row = (name: string, { before, after, change, won, lost }: Gain): string[][] => {
    if (!change) return [];
    const rates = [before, after].map(({ value }) => percent(value ?? 0));
    const interval = `${points(change.low)} to ${points(change.high)}`;
    return [[name, ...rates, points(change.value), interval, ...[won, lost, before.total].map(number)]];
  };
  return [
    `Held out: ${plural(heldOut.anyHit.distinct, "distinct request")} in ${heldOut.folds} folds, ranked by ${ranker}`,
    ...table("lrrrrrrr", [
      ["", "before", "after", "points", "95% interval", "up", "down", "n"],
      ...row(`A needed tool in the top ${topK}`, heldOut.anyHit),
      ...row("Retrieval recall", heldOut.retrievalRecall),
      ...row("No tool needed, got candidates", heldOut.noToolWithCandidates),
    ]),
  ];
}

function losersOf({ heldOut: { losers, verdict }, additions }: SuggestReport): string[] {
  if (losers.length === 0) return verdict === "too_few" ? [] : ["No tool loses on held-out requests."];
  const helped = new Set(additions.filter(({ words }) => words.length > 0).map(({ tool }) => tool));
  const rows = losers.map(({ tool, before, after, beyondNoise, takers }) => [
    helped.has(tool) ? tool : `${tool} (no words)`,
    fraction(before),
    fraction(after),
    beyondNoise ? "beyond noise" : "within noise",
    takers.join(", "),
  ]);
  return ["Tools that lose on held-out requests", ...table("lrrll", [["", "before", "after", "", "to"], ...rows])];
}

function wordsOf({ additions }: SuggestReport): string[] {
  const worded = additions.filter(({ words }) => words.length > 0);
  if (worded.length === 0) return [];
  const rows = worded
    .slice(0, TOOLS_SHOWN)
    .map(({ tool, requests, words }) => [tool, number(requests), words.join(" ")]);
  const rest = worded.length - rows.length;
  return [
    "Words",
    ...table("lrl", [["", "distinct requests", ""], ...rows]),
    ...(rest > 0 ? [`  and ${plural(rest, "more tool")}, in the file and with --json`] : []),
  ];
}

function fillersOf({ additions, fillerTrial }: SuggestReport): string[] {
  if (!fillerTrial?.change) return [];
  const { value, low, high } = fillerTrial.change;
  const gain = `${points(value)} points (${points(low)} to ${points(high)}, n = ${number(fillerTrial.before.total)})`;
  const fillers = [...new Set(additions.flatMap((addition) => addition.fillers))];
  const text =
    fillers.length === 0
      ? `Words such as "can" and "you" were tried, to cancel their weight under BM25, and left out: they gave ${gain}.`
      : `The least needed tools also got these: ${fillers.join(", ")}. They say nothing of a tool. BM25 gives no ` +
        "weight to a word that half of the tools have, so they stop drawing requests to the few that had them. " +
        `Held out, they gave ${gain}. Use --no-fillers if your real search drops such words or is no BM25.`;
  return ["Fillers", ...paragraph(text)];
}

function notesOn({ replaced, unmeasured, unlisted, notes, caveat }: SuggestReport): string[] {
  const which = unlisted.words ? `They are: ${unlisted.words.join(" ")}.` : "--show-unlisted lists them.";
  return [
    replaced > 0 &&
      `${plural(replaced, "description")} had words of an earlier run. They were replaced, and "before" is without them.`,
    unlisted.total > 0 &&
      `Held back, as a name might be: ${plural(unlisted.total, "recurring word")} that no vocabulary has. ${which} ` +
        "Allow jargon or another language with --vocabulary.",
    unmeasured > 0 && `No request needed ${plural(unmeasured, "tool")}, so a loss there would not be seen.`,
    ...notes,
    caveat,
  ].filter((note) => note !== false);
}
