import { groupBy, sum } from "../../measure/collections.js";
import { compareText } from "../../measure/order.js";
import { toolId } from "../../measure/tool.js";
import type { Fate } from "../../measure/verdict.js";
import { some } from "../../support/numbers.js";
import type { Replayed } from "../replay/run.js";
import type { LabTool } from "../toolbox.js";
import type { Comparison, Measure, Pair } from "./pair.js";

/** Fewer may be chance. */
const FEWEST_SECONDS = 3;

/** A catalogue, and the requests as they were replayed on it. */
export interface Side {
  tools: LabTool[];
  replayed: Replayed[];
}

/** Both sides hold the same requests in the same order. */
export function compareReplays(old: Side, next: Side): Comparison {
  const before = new Set(old.tools.map(({ id }) => id));
  const after = new Set(next.tools.map(({ id }) => id));
  const pairs = old.replayed.flatMap((was, index) => {
    const is = next.replayed[index];
    return is ? pairsOf(was, is, { before, after }) : [];
  });
  return { before, after, pairs: blameOneNewcomer(pairs) };
}

/** Replay counts it as no loss when a new tool comes right after the expected one, but a model may well call it. */
export function closeSeconds(old: Side, next: Side): string[] {
  const before = new Set(old.tools.map(({ id }) => id));
  const places = next.replayed.flatMap(({ request, rankings: [ranking] }) => {
    const expected = new Set(request.needs.flat().map(toolId));
    const [tool, second = ""] = ranking?.unordered ? [] : (ranking?.results.map(({ id }) => id) ?? []);
    if (tool === undefined || !expected.has(tool) || !before.has(tool)) return [];
    return [{ tool, second: before.has(second) || expected.has(second) ? "" : second }];
  });
  const found = [...groupBy(places, ({ tool }) => tool)].flatMap(([tool, own]) =>
    [...groupBy(own, ({ second }) => second)]
      .filter(([second, { length }]) => second !== "" && length >= FEWEST_SECONDS && length > own.length / 2)
      .map(
        ([second, { length }]) => `${second} after ${tool} in ${length} of the ${own.length} requests that it leads`,
      ),
  );
  if (found.length === 0) return [];
  return [`A new tool comes second, and only eval shows whether a model would call it instead: ${some(found)}.`];
}

function pairsOf(was: Replayed, is: Replayed, ids: Omit<Comparison, "pairs">): Pair[] {
  const { id: request, text, needs } = was.request;
  const expected = new Set(needs.flat().map(toolId));
  const ordered = [...was.rankings, ...is.rankings].every((ranking) => !ranking.unordered);
  const newcomer = newcomerIn(was, is, ids);

  return (was.verdict.fates ?? []).flatMap((old, place) => {
    const now = is.verdict.fates?.[place];
    if (!now || !old.inCatalogue) return [];
    const [aboveBefore, aboveAfter] = [rivalsAbove(was, old, expected), rivalsAbove(is, now, expected)];
    const taker = aboveAfter.find((id) => !aboveBefore.includes(id));
    const pair = (measure: Measure, before: boolean, after: boolean, by: string | undefined): Pair => ({
      request,
      text,
      tool: toolId(old.tool),
      removed: !now.inCatalogue,
      measure,
      before: Number(before),
      after: Number(after),
      takers: before && !after && by !== undefined ? [[by, 1]] : [],
    });

    const found = pair("found", old.offered, now.offered, taker);
    // A tool at hand has no rank to lose.
    if (!ordered || !old.searchable || !now.searchable) return [found];
    const isFirst = (fate: Fate, rivals: string[]): boolean => fate.retrieved && rivals.length === 0;
    const thief = newcomer !== undefined && !expected.has(newcomer) ? newcomer : undefined;
    return [
      found,
      pair("first", isFirst(old, aboveBefore), isFirst(now, aboveAfter), taker),
      pair("kept", true, thief === undefined, thief),
    ];
  });
}

/** The unexpected tools above a need in the first ranking that holds it. Where none does, all that were returned. */
function rivalsAbove({ rankings }: Replayed, { need }: Fate, expected: Set<string>): string[] {
  const wanted = new Set(need.map(toolId));
  const lists = rankings.map(({ results }) => results.map(({ id }) => id));
  const holder = lists.find((list) => list.some((id) => wanted.has(id)));
  const place = holder?.findIndex((id) => wanted.has(id));
  return (holder?.slice(0, place) ?? lists.flat()).filter((id) => !expected.has(id));
}

/** An added tool that leads the first search. One that follows a removed tool there may be that tool renamed. */
function newcomerIn(was: Replayed, is: Replayed, { before, after }: Omit<Comparison, "pairs">): string | undefined {
  const [old, now] = [was, is].map(({ rankings }) => rankings[0]?.results[0]?.id);
  return now !== undefined && !before.has(now) && (old === undefined || after.has(old)) ? now : undefined;
}

/**
 * Many new tools each lead a stray request, and that is no theft, so `kept` counts only a tool's greatest taker. Nor
 * is it counted for a tool that gains as many first places as that one takes.
 */
function blameOneNewcomer(pairs: Pair[]): Pair[] {
  const isTaken = ({ measure, after }: Pair): boolean => measure === "kept" && after === 0;
  const takerOf = ({ takers }: Pair): string => takers[0]?.[0] ?? "";
  return [...groupBy(pairs, ({ tool }) => tool).values()].flatMap((own) => {
    const takers = [...groupBy(own.filter(isTaken), takerOf)];
    const [thief, taken = []] = takers.sort((a, b) => b[1].length - a[1].length || compareText(a[0], b[0]))[0] ?? [];
    const gained = sum(own.map(({ measure, before, after }) => (measure === "first" ? after - before : 0)));
    if (taken.length === 0 || gained >= taken.length) return own.filter(({ measure }) => measure !== "kept");
    return own.map((pair) => (isTaken(pair) && takerOf(pair) !== thief ? { ...pair, after: 1, takers: [] } : pair));
  });
}
