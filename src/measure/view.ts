import type { Call, Search } from "./activity.js";
import type { Assessment } from "./assessment.js";
import { sum } from "./collections.js";
import type { SearchMode, Usage } from "./exchange.js";
import { USAGE_KINDS } from "./exchange.js";
import { recordOf } from "./figures.js";
import type { LabelEvidence, LabelSource } from "./label.js";
import { timeAt } from "./order.js";
import { loopOf, type NamedMiss, namedMisses } from "./search-faults.js";
import { serverOf, type Tool, toolId } from "./tool.js";
import type { TurnRecord } from "./turn.js";
import type { Outcome } from "./verdict.js";

export interface TurnSearch {
  mode: SearchMode;
  /** Kept only with `captureText`. */
  query?: string;
  /** All its arguments as JSON, where there is more to them than the query. Kept only with `captureText`. */
  arguments?: string;
  results: Tool[];
  /** Tools whose exact name the query holds, and the results lack. */
  namedMisses?: NamedMiss[];
  error?: string;
}

export interface TurnCall extends Tool {
  /** Kept only with `captureText`. */
  arguments?: string;
  fromCode?: true;
  invalidArguments?: true;
  failed?: true;
}

export interface TurnLabel {
  id: string;
  source: LabelSource;
  at: string;
  /** With names resolved and partial corrections applied. Absent when the label says only "wrong". */
  expected?: (string | string[])[];
  /** What an ambiguous name may mean. Such a label scores nothing. */
  candidates?: string[];
  /** Why a judge gave it. */
  reason?: string;
  /** What a label that toolsight inferred rests on. */
  evidence?: LabelEvidence;
}

export const FLAGS = ["partial", "forced", "probe", "under_way", "abandoned", "steered", "loop", "named_miss"] as const;

/** One human message and every model call until the next one. */
export interface Turn {
  id: string;
  at: string;
  agent: string;
  model: string;
  /** The version of the catalogue. */
  catalogue?: string;
  conversation?: string;
  key?: string;
  traceId?: string;
  /** For a subagent's turn: the id of the response that started it. */
  parent?: string;
  /** The human message. Kept only with `captureText`. */
  text?: string;
  responseIds: string[];
  searches: TurnSearch[];
  /** Searches whose result has not been seen. */
  pendingSearches: Omit<TurnSearch, "results">[];
  calls: TurnCall[];
  /** Calls of the provider's own tools, such as web search. */
  builtinCalls: Tool[];
  usage: Usage;
  label?: TurnLabel;
  /** Only a turn with a label has one. */
  outcome?: Outcome;
  /** The tool that a turn flagged `loop` kept finding and never called. */
  loop?: Tool;
  flags: (typeof FLAGS)[number][];
}

export function viewOf(turn: TurnRecord, assessment: Assessment): Turn {
  const { first, exchanges } = turn;
  const loop = loopOf(turn);
  const pending = turn.searches.filter((search) => search.state === "unanswered");
  const searches = turn.searches.filter((search) => !pending.includes(search)).map((it) => viewSearch(turn, it));
  const flags: Record<Turn["flags"][number], boolean | undefined> = {
    partial: turn.partial,
    forced: turn.forced,
    probe: first.probe,
    under_way: turn.underWay,
    abandoned: assessment.abandoned,
    steered: assessment.verdict?.steered,
    loop: loop !== undefined,
    named_miss: searches.some((search) => search.namedMisses),
  };
  return withoutUndefined({
    id: first.id,
    at: new Date(timeAt(first.position)).toISOString(),
    agent: first.agent,
    model: first.model,
    catalogue: first.version,
    conversation: first.conversation,
    key: first.key,
    traceId: first.traceId,
    parent: first.parent,
    text: first.text,
    responseIds: [...new Set(exchanges.flatMap(({ responseId }) => responseId ?? []))],
    searches,
    pendingSearches: pending.map(({ mode, query, arguments: all }) =>
      withoutUndefined({ mode, query, arguments: all }),
    ),
    calls: turn.calls.map(viewCall),
    builtinCalls: turn.builtinCalls.map((call) => call.tool),
    usage: recordOf(USAGE_KINDS, (kind) => sum(exchanges.map((it) => it.usage[kind]))),
    label: viewLabel(assessment),
    outcome: outcomeOf(assessment),
    loop: loop && viewTool(loop),
    flags: FLAGS.filter((flag) => flags[flag]),
  });
}

export function outcomeOf({ label, verdict }: Assessment): Outcome | undefined {
  return label && verdict?.outcome;
}

function viewTool(tool: Tool): Tool {
  return withoutUndefined({ name: tool.name, server: serverOf(tool) });
}

function viewSearch(turn: TurnRecord, search: Search): TurnSearch {
  const { mode, query, arguments: all, results, error } = search;
  const misses = namedMisses(turn, search).map((miss) => ({ ...miss, ...viewTool(miss) }));
  const named = misses.length > 0 ? misses : undefined;
  return withoutUndefined({ mode, query, arguments: all, results: results.map(viewTool), namedMisses: named, error });
}

function viewCall({ tool, arguments: text, fromCode, invalidArguments, failed }: Call): TurnCall {
  return withoutUndefined({ ...viewTool(tool), arguments: text, fromCode, invalidArguments, failed });
}

export function viewLabel({ label, expectation }: Pick<Assessment, "label" | "expectation">): TurnLabel | undefined {
  if (!label || !expectation) return undefined;
  const { id, source, position, reason, evidence } = label;
  const base = withoutUndefined({ id, source, at: new Date(timeAt(position)).toISOString(), reason, evidence });
  if (expectation.candidates.length > 0) return { ...base, candidates: expectation.candidates };
  const expected = expectation.needs?.map((need) =>
    need.length === 1 && need[0] ? toolId(need[0]) : need.map(toolId),
  );
  return withoutUndefined({ ...base, expected });
}

/** So that a turn is the same from the library as from its JSON. */
function withoutUndefined<T extends object>(value: T): T {
  for (const key of Object.keys(value)) if (Reflect.get(value, key) === undefined) Reflect.deleteProperty(value, key);
  return value;
}
