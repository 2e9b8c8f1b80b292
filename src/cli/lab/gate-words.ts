import type { Change, Loser } from "../../lab/gate/decide.js";
import type { GateResult } from "../../lab/gate/gate.js";
import type { Measure } from "../../lab/gate/pair.js";
import { excerpt } from "../../support/cut.js";
import { number, percent, plural } from "../text.js";

/** Tools told in full, and then tools told in a line. */
const DETAILED = 10;
const LISTED = 20;
const TAKERS = 3;
const EXAMPLE_CHARACTERS = 160;

/** Makes text from outside safe for where it is shown. */
export type Quote = (text: string) => string;

export interface Section {
  title: string;
  lines: string[];
  /** The first row is the header. All columns but the first are numbers. */
  table?: string[][];
  list?: string[];
}

/** What the gate says, in the terminal and in Markdown alike. The first section is the verdict. */
export function gateSections(result: GateResult, quote: Quote): Section[] {
  const withStatus = (status: Loser["status"]): Loser[] => result.losers.filter((loser) => loser.status === status);
  const failed = withStatus("failed");
  const unsure = withStatus("unsure");
  const listing = (title: string, losers: Loser[], lines: string[] = []): Section[] => {
    const more = losers.length > LISTED ? [`and ${number(losers.length - LISTED)} more, which --json lists`] : [];
    const list = [...losers.slice(0, LISTED).map((loser) => lineOf(loser, result, quote)), ...more];
    return losers.length > 0 ? [{ title, lines, list }] : [];
  };
  return [
    { title: verdictOf(result, failed.length), lines: result.passed ? doubtOn(unsure) : [adviceOf(failed)] },
    ...failed.slice(0, DETAILED).map((loser) => detailOf(loser, result, quote)),
    ...listing("Also failed", failed.slice(DETAILED)),
    ...listing("Lost more than the limit, but noise may explain it", unsure, [
      "More requests would tell, and --strict fails on these.",
    ]),
    ...listing("Allowed", withStatus("allowed")),
    { title: "All existing tools", lines: [], table: tableOf(result.overall, result) },
    { title: "What this rests on", lines: [basisOf(result, quote), coverageOf(result)], list: result.notes.map(quote) },
  ];
}

function verdictOf({ passed, maxLoss, strict }: GateResult, failed: number): string {
  const limit = `more than ${plural(Number((100 * maxLoss).toFixed(6)), "point")}${strict ? "" : " beyond noise"}`;
  if (passed) return `Gate passed: no existing tool loses ${limit}`;
  if (failed === 0) return `Gate failed: the existing tools together lose ${limit}`;
  return `Gate failed: ${plural(failed, "tool loses", "tools lose")} ${limit}`;
}

function doubtOn({ length }: Loser[]): string[] {
  return length === 0 ? [] : [`${plural(length, "tool")} did lose more than that, on too few requests to be sure.`];
}

function adviceOf(failed: Loser[]): string {
  return failed.length > 0 && failed.every(({ removed }) => removed)
    ? "If a tool was renamed, let its requests expect either name. If it is meant to go, name it with --allow."
    : "Narrow the description of the tool that takes the requests, or add the users' words to the one that loses them " +
        "(toolsight suggest). If a loss is meant, name the tool with --allow.";
}

function nameOf({ tool, removed }: Loser, quote: Quote): string {
  return tool === null ? "Requests that need no tool" : `${quote(tool)}${removed ? " (removed)" : ""}`;
}

function labelOf(measure: Measure, { topK }: GateResult, loser?: Loser): string {
  if (loser?.tool === null) return "nothing called";
  const found = topK === undefined ? "retrieved" : `in the top ${topK}`;
  return { found, first: "ranked first", kept: "not led by a new tool", called: "called" }[measure];
}

function detailOf(loser: Loser, result: GateResult, quote: Quote): Section {
  return {
    title: nameOf(loser, quote),
    lines:
      loser.takenBy.length > 0 ? [`Taken by ${takersOf(loser, TAKERS, quote)}.`] : ["No other tool took its place."],
    table: tableOf(loser.changes, result, loser),
    list: loser.examples.map(({ id, text }) => quote(excerpt(text ?? id, EXAMPLE_CHARACTERS))),
  };
}

function takersOf({ takenBy }: Loser, most: number, quote: Quote): string {
  const named = takenBy.slice(0, most).map(({ tool, requests, added }) => {
    return `${quote(tool)} (${added ? "new, " : ""}${plural(Number(requests.toFixed(1)), "request")})`;
  });
  return [...named, ...(takenBy.length > most ? [plural(takenBy.length - most, "other")] : [])].join(", ");
}

function lineOf(loser: Loser, result: GateResult, quote: Quote): string {
  const worst = loser.changes.toSorted((a, b) => b.leastLoss - a.leastLoss || b.loss - a.loss).slice(0, 1);
  const [fall] = worst.map(({ measure, before, after, requests }) => {
    const shares = `${percent(before, 0)} to ${percent(after, 0)}`;
    return `${labelOf(measure, result, loser)} fell from ${shares} of ${plural(requests, "request")}`;
  });
  return `${nameOf(loser, quote)}: ${fall}${loser.takenBy.length > 0 ? `; taken by ${takersOf(loser, 1, quote)}` : ""}`;
}

function tableOf(changes: Change[], result: GateResult, loser?: Loser): string[][] {
  const points = (share: number): string => (100 * share).toFixed(1);
  return [
    ["", "requests", "before", "after", "change", "loss beyond noise"],
    ...changes.map(({ measure, requests, before, after, loss, leastLoss, status }) => [
      `${labelOf(measure, result, loser)}${status === "failed" ? " (fails)" : ""}`,
      number(requests),
      percent(before),
      percent(after),
      `${loss > 0 ? "-" : "+"}${points(Math.abs(loss))}`,
      points(leastLoss),
    ]),
  ];
}

function basisOf({ basis, before, after, by, requests, tools }: GateResult, quote: Quote): string {
  const how = basis === "replay" ? `replayed with ${quote(by)}` : `answered by ${quote(by)}`;
  const size = `${plural(tools.before, "tool")}, ${number(tools.added)} added and ${number(tools.removed)} removed`;
  return `From ${quote(before)} to ${quote(after)}: ${size}. ${plural(requests, "request")}, ${how}.`;
}

function coverageOf({ tools: { before, tested, guarded } }: GateResult): string {
  return (
    `The requests need ${number(tested)} of those ${plural(before, "tool")}, and ${number(guarded)} had enough hits ` +
    "that losing them all would fail the gate by itself."
  );
}
