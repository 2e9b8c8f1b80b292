import { activityOf, type Call, isRanked, type Search } from "./activity.js";
import type { Catalogue } from "./catalogue.js";
import { flatMap, isDefined } from "./collections.js";
import type { Exchange, SearchMode } from "./exchange.js";
import type { Members } from "./lineage.js";
import { type Carry, Reach } from "./reach.js";
import { ToolSet } from "./tool.js";

/** One human message and every exchange until the next one. */
export interface TurnRecord {
  /** The exchange that gives the turn its id, time, agent, model and catalogue version. */
  first: Exchange;
  exchanges: Members;
  searches: Search[];
  /** The model's choices from the catalogue, in order. */
  calls: Call[];
  /** Calls of the provider's own tools, and of the app's code tool. They can meet a need, but are never a wrong pick. */
  builtinCalls: Call[];
  /** Everything called, built-in or not, in order. */
  called: ToolSet;
  unseenCalls: ToolSet;
  hiddenCalls: boolean;
  reach: Reach;
  /** Its beginning was never recorded, so it enters no rate. */
  partial: boolean;
  /** The app named the tool, so there was no choice to measure. */
  forced: boolean;
  /** Its last reply asks for more, so it may still grow. */
  underWay: boolean;
}

export function assembleTurn(
  exchanges: Members,
  findCatalogue: (id: string) => Catalogue | undefined,
  inherited?: Carry,
): TurnRecord {
  const [first] = exchanges;
  const activity = activityOf(exchanges);
  const catalogues = [...new Set(flatMap(exchanges, (exchange) => exchange.catalogues))].map(findCatalogue);
  return {
    first,
    exchanges,
    searches: activity.searches,
    calls: activity.calls.filter((call) => !call.builtin),
    builtinCalls: activity.calls.filter((call) => call.builtin),
    called: new ToolSet(activity.calls.map((call) => call.tool)),
    unseenCalls: activity.unseenCalls,
    hiddenCalls: activity.hiddenCalls,
    reach: new Reach(exchanges, activity, catalogues.filter(isDefined), inherited),
    partial: !first.opens,
    forced: exchanges.some((exchange) => exchange.forced),
    underWay: exchanges.at(-1)?.awaiting === true,
  };
}

/** The mode that a turn's rates are filed under: that of its first ranked search, else of its first. */
export function modeOf(turn: TurnRecord): SearchMode | "none" {
  return (turn.searches.find(isRanked) ?? turn.searches[0])?.mode ?? "none";
}

/** The turn searched and ended without a call. It is abandoned unless a label or the next turn explains it. */
export function endedEmptyHanded(turn: TurnRecord): boolean {
  return turn.searches.length > 0 && calledNothing(turn);
}

/** More than that no call was seen: none may still come, and none went unrecorded. */
export function calledNothing(turn: TurnRecord): boolean {
  return turn.called.size === 0 && turn.unseenCalls.size === 0 && !turn.underWay;
}

/** Everything that a correction may name a turn by. */
export function referencesOf(exchanges: Exchange[]): Set<string> {
  const references = flatMap(exchanges, ({ id, responseId, requestId, key, traceId, steps }) => [
    id,
    responseId,
    requestId,
    key,
    traceId,
    ...flatMap(steps, (step) => (step.type === "result" ? [] : [step.id, step.itemId])),
  ]);
  return new Set(references.filter(isDefined));
}
