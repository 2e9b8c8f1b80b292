import { uniqueBy } from "../measure/collections.js";
import type { Exchange } from "../measure/exchange.js";
import { Totals } from "../measure/figures.js";
import { timeAt } from "../measure/order.js";
import type { Report } from "../measure/report.js";
import { toolId } from "../measure/tool.js";
import type { TurnRecord } from "../measure/turn.js";
import { PACKED, unpackRows } from "../store/bodies.js";
import { definitionFinder } from "../store/definitions.js";
import { type NoticeTotal, selectNotices } from "../store/notices.js";
import { selectUnjoined } from "../store/queries.js";
import { positionsOf, selectTotals } from "../store/rollups.js";
import type { Db } from "../store/schema.js";
import { newestTurns } from "../store/turn-rows.js";
import type { TurnRow, Workspace } from "../store/workspace.js";
import { commonest } from "../watch/overview.js";
import type { Definition } from "./lookalikes.js";

/** The set-up is judged by the latest turns, so that a finding goes soon after its cause does. */
const TURNS_EXAMINED = 200;
const AGENTS_EXAMINED = 20;
const CALLS_EXAMINED = 200;
const DEFINITIONS_EXAMINED = 2000;

export interface Scope {
  agent?: string;
  /** Epoch milliseconds. */
  from?: number;
}

/** One agent's latest turns, newest first, and the definitions of the tools that they had at hand or called. */
export interface Sample {
  agent: string;
  turns: TurnRecord[];
  definitions: ReadonlyMap<string, Definition>;
}

export interface Evidence extends Scope {
  now: number;
  traffic: Totals;
  probes: Totals;
  /** Of all agents and all time. */
  everything: Totals;
  /** Newest first. */
  latestCalls: Exchange[];
  /** The time of the latest turn of the agent, whatever the range. */
  lastTurnAt?: number;
  samples: Sample[];
  unjoined: Report["labels"];
  /** Absent for a store that only an earlier version has opened. */
  notices?: NoticeTotal[];
}

export async function gather(workspace: Workspace, scope: Scope, hasNotices: boolean): Promise<Evidence> {
  const { db } = workspace;
  const selection = { ...scope, probes: false };
  const traffic = new Totals(await selectTotals(db, selection, false));
  const agents = commonest(
    traffic.named("turns").map(({ agent, value }) => [agent, value]),
    AGENTS_EXAMINED,
  );
  const samples: Sample[] = [];
  for (const agent of agents) samples.push(await sampleOf(workspace, { ...scope, agent }));

  const last = await newestTurns(db, { agent: scope.agent, probes: false }).limit(1).executeTakeFirst();
  return {
    ...scope,
    now: Date.now(),
    traffic,
    probes: new Totals(await selectTotals(db, { ...scope, probes: true }, false)),
    everything: new Totals(await selectTotals(db, { probes: false }, false)),
    latestCalls: await latestCalls(db, scope),
    lastTurnAt: last && timeAt(last.position),
    samples,
    unjoined: await selectUnjoined(db, scope),
    notices: hasNotices ? await selectNotices(db, scope.from) : undefined,
  };
}

async function latestCalls(db: Db, scope: Scope): Promise<Exchange[]> {
  const rows = await db
    .selectFrom("toolsight_exchanges")
    .select(PACKED)
    .where("position", ">=", positionsOf(scope)[0])
    .orderBy("position", "desc")
    .limit(CALLS_EXAMINED)
    .execute();
  const calls = await unpackRows<Exchange>(db, rows);
  return calls.filter(({ agent, probe }) => !probe && agent === (scope.agent ?? agent));
}

async function sampleOf(workspace: Workspace, scope: Scope & { agent: string }): Promise<Sample> {
  const newest = newestTurns(workspace.db, { ...scope, probes: false }).limit(TURNS_EXAMINED);
  const rows = await unpackRows<TurnRow>(workspace.db, await newest.execute());
  const turns = rows.map(await workspace.assembler(rows));

  const called = turns.flatMap(({ calls, reach }) => calls.flatMap(({ tool }) => reach.entry(toolId(tool)) ?? []));
  const lists = [...new Set(turns.flatMap(({ reach }) => reach.atStart))];
  const atHand = lists.flatMap(({ tools }) => tools.filter(({ deferred }) => !deferred));
  const tools = uniqueBy([...called, ...atHand], toolId)
    .filter(({ kind }) => !kind)
    .slice(0, DEFINITIONS_EXAMINED);
  const definitionOf = await definitionFinder(workspace.db, tools);
  const definitions = new Map(tools.map((tool) => [toolId(tool), { ...definitionOf(tool), name: tool.name }]));
  // A tool that no list names is judged by its name alone.
  for (const { tool } of turns.flatMap(({ calls }) => calls)) {
    if (!definitions.has(toolId(tool))) definitions.set(toolId(tool), { name: tool.name });
  }
  return { agent: scope.agent, turns, definitions };
}
