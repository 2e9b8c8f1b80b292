import type { Catalogue } from "../measure/catalogue.js";
import { isDefined, uniqueBy } from "../measure/collections.js";
import { toolsCalled } from "../measure/expectation.js";
import { type Described, SHORTLIST } from "../measure/shortlist.js";
import { type Tool, ToolSet, toolId, WHOLE_SERVER } from "../measure/tool.js";
import type { TurnRecord } from "../measure/turn.js";
import { digest } from "../providers/identity.js";
import { Gateways, SearchTools } from "../providers/roles.js";
import { selectRevisions } from "./facts.js";
import { randomTurns } from "./random-turns.js";
import { describe, isCandidate, shelfOf } from "./shelves.js";
import type { Selection } from "./store.js";
import { reading } from "./task.js";
import type { JudgedTurn, Workspace } from "./workspace.js";

const TURNS_AT_ONCE = 100;
/** A draw gives up after so many turns that will not do, and so many more for each one wanted. */
const PATIENCE = { base: 2000, perTurn: 10 };
const MAX_HINTS = 8;
/** A request's list of up to so many tools may be new in every turn, so it is not indexed. */
const SMALL_LIST = SHORTLIST / 4;

export interface JudgeSample {
  ids: string[];
  /** Turns that were passed over only because their text was not kept. */
  withoutText: number;
  /** Some turn that was looked at has text. */
  sawText: boolean;
}

/** All that the judge is to know of a turn, and the calls, which it is not told. */
export interface JudgeCase {
  labelId: string;
  request: string;
  before?: { request?: string; called: string[] };
  candidates: Described[];
  /** The candidates are all the tools that are known. */
  whole: boolean;
  /** The agent may have tools that were never seen. */
  hidden: boolean;
  called: string[];
  /** Calls of the provider's own tools, which meet a need and are never a wrong pick. */
  builtinCalled: string[];
}

export const JUDGE_TASKS = { drawForJudge: reading(drawForJudge), readJudgeCase: reading(readJudgeCase) };

/** One for each turn. Any revision under it, a withdrawal too, says that the judge has been asked. */
function labelIdOf(turn: string): string {
  return `judge_${digest(turn)}`;
}

async function drawForJudge(
  workspace: Workspace,
  { selection, count, reviewed }: { selection: Selection; count: number; reviewed: boolean },
): Promise<JudgeSample> {
  const sample: JudgeSample = { ids: [], withoutText: 0, sawText: false };
  const examine = async (ids: string[]): Promise<void> => {
    const part = workspace.fresh();
    const asked = await selectRevisions(part.db, ids.map(labelIdOf));
    for (const judged of await part.judge(await part.turns.load(ids))) {
      const { id, text } = judged.turn.first;
      sample.sawText ||= Boolean(text);
      if (asked.has(labelIdOf(id)) || !isWorthAsking(judged, reviewed)) continue;
      if (text?.trim()) sample.ids.push(id);
      else sample.withoutText++;
    }
  };

  let left = PATIENCE.base + PATIENCE.perTurn * count;
  const batch: string[] = [];
  for await (const id of randomTurns(workspace.db, selection, reviewed)) {
    if (batch.push(id) === TURNS_AT_ONCE) await examine(batch.splice(0));
    if (sample.ids.length >= count || --left === 0) break;
  }
  await examine(batch);
  return { ...sample, ids: sample.ids.slice(0, count) };
}

/** A label must be able to score the turn: by deciding it, or by being compared with a reviewer's. */
function isWorthAsking({ turn, assessment }: JudgedTurn, reviewed: boolean): boolean {
  const { partial, forced, hiddenCalls, reach, exchanges } = turn;
  const hasTools = exchanges.some(({ version }) => version) || reach.retrieved.size > 0 || turn.called.size > 0;
  if (partial || forced || hiddenCalls || !hasTools) return false;
  const source = assessment.evidence === "none" ? undefined : assessment.label?.source;
  return reviewed ? source === "reviewer" : source === undefined || source === "inferred";
}

/** `undefined` if the turn is gone, or another run has asked about it since the draw. */
async function readJudgeCase(
  workspace: Workspace,
  { id, searches, means }: { id: string; searches: string[]; means: string[] },
): Promise<JudgeCase | undefined> {
  const labelId = labelIdOf(id);
  const turn = await turnOf(workspace, id);
  const request = turn?.first.text;
  if (!turn || !request || (await selectRevisions(workspace.db, [labelId])).size > 0) return undefined;

  const { reach } = turn;
  const before = await turnBefore(workspace, id);
  const lists = [...(await workspace.catalogues(turn.exchanges.flatMap(({ catalogues }) => catalogues))).values()];
  const isSmall = ({ source, tools }: Catalogue): boolean => source === "request" && tools.length <= SMALL_LIST;
  const isMeans = meansOf(turn, means);
  const mayBeNeeded = (tool: Tool): boolean =>
    tool.name !== WHOLE_SERVER && reach.standing(tool).inCatalogue && !isMeans(tool);
  const described = async (tools: Iterable<Tool>): Promise<Described[]> => {
    const real = uniqueBy(reach.candidates([...tools]), toolId).filter(mayBeNeeded);
    const entries = real.map((tool) => reach.entry(toolId(tool)) ?? tool);
    return [...(await describe(workspace.db, entries)).keys()];
  };
  const sent = lists.flatMap((list) => list.tools.filter((it) => isCandidate(it) && (isSmall(list) || !it.deferred)));
  const queries = turn.searches.map(({ query }) => query);
  const clues = {
    request,
    hints: [...new Set([before?.first.text, ...queries].filter(isDefined))].slice(0, MAX_HINTS),
    called: await described(turn.called),
    retrieved: await described(reach.retrieved),
    atHand: await described([...reach.carry().loaded, ...(before?.called ?? []), ...sent]),
  };
  const shelf = await shelfOf(
    workspace.db,
    lists.filter((list) => !isSmall(list)),
  );
  const { tools, whole } = shelf.shortlist(clues, searches);
  return {
    labelId,
    request,
    before: before && { request: before.first.text, called: toolsCalled(before).map(toolId) },
    candidates: tools.filter(mayBeNeeded),
    whole,
    hidden: reach.hiddenCatalogue,
    called: toolsCalled(turn).map(toolId),
    builtinCalled: [...new ToolSet(turn.builtinCalls.map(({ tool }) => tool))].map(toolId),
  };
}

/** The app's own search, gateway and code tools are listed like any other, and no call of one meets a need. */
function meansOf({ exchanges, called, unseenCalls }: TurnRecord, declared: string[]): (tool: Tool) => boolean {
  const roles = exchanges.some(({ ownSearch, indirect }) => ownSearch ?? indirect)
    ? [new SearchTools(declared), new Gateways([])]
    : [];
  const answered = new ToolSet(exchanges.slice(1).flatMap(({ results }) => results.flatMap(({ tool }) => tool ?? [])));
  return (tool) =>
    !called.has(tool) && ((answered.has(tool) && !unseenCalls.has(tool)) || roles.some((role) => role.has(tool)));
}

async function turnOf(workspace: Workspace, id: string): Promise<TurnRecord | undefined> {
  const rows = await workspace.turns.load([id]);
  return rows.map(await workspace.assembler(rows))[0];
}

async function turnBefore(workspace: Workspace, id: string): Promise<TurnRecord | undefined> {
  const [opening] = await workspace.placements.load([id]);
  const [previous] = await workspace.placements.load([opening?.previous_id ?? ""]);
  return previous && turnOf(workspace, previous.turn_id);
}
