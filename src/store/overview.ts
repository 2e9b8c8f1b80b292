import { groupBy, sum, uniqueBy } from "../measure/collections.js";
import { sampleOf } from "../measure/estimate.js";
import { positionAt, timeAt } from "../measure/order.js";
import { catalogueSize } from "../measure/report.js";
import type { Total } from "../measure/tally.js";
import { DAY } from "../measure/time.js";
import { detect } from "../watch/detect.js";
import {
  type AgentOverview,
  type Caps,
  capsFor,
  keepCommonest,
  MAX_AGENTS,
  OTHER,
  type Overview,
  STAGES,
  USUAL,
  WINDOWS,
  type WindowTotals,
  windowOverview,
} from "../watch/overview.js";
import { selectHistories } from "./history.js";
import { countUnjoined, latestCatalogue } from "./queries.js";
import { FINEST_GRAIN, firstBucket, selectTotals } from "./rollups.js";
import { selectSample } from "./samples.js";
import type { Db } from "./schema.js";
import type { Selection } from "./store.js";
import type { Wanted } from "./sums.js";
import type { Workspace } from "./workspace.js";

const SKEW = 10 * 60_000;
/** All that is asked of the time before a window. */
const OF_STAGES: Wanted = {
  names: ["rate", "toolRate", "serverRate"],
  head: (head) => Object.values(STAGES).some((rate) => head.startsWith(rate)),
};

/** Reads rollups and never a range of turns, so that its cost does not grow with traffic. */
export async function selectOverview(workspace: Workspace, now: number): Promise<Overview> {
  const { db } = workspace;
  // A turn from a host whose clock is far ahead must not stand in every window until its day comes.
  const to = Math.ceil((now + SKEW) / FINEST_GRAIN) * FINEST_GRAIN;
  const windows: (WindowTotals & { name: string })[] = [];
  for (const { name, length } of WINDOWS) {
    const from = Math.floor((now - length) / FINEST_GRAIN) * FINEST_GRAIN;
    const lastWholeDay = Math.floor((from - USUAL) / DAY) * DAY;
    windows.push({
      name,
      traffic: await selectTotals(db, { from, to, probes: false }, true),
      probes: await selectTotals(db, { from, to, probes: true }, false),
      usual: await selectTotals(db, { from: lastWholeDay, to: from, probes: false, ...OF_STAGES }, true),
      sample: await selectSample(workspace, { from, to, probes: false }),
    });
  }

  const longest = windows.at(-1);
  const calls = [...(longest?.traffic ?? []), ...(longest?.probes ?? [])].filter(({ name }) => name === "exchanges");
  const shown = keepCommonest(
    calls.map(({ agent, value }) => [agent, value]),
    MAX_AGENTS,
  );
  const agents = groupBy(new Set(calls.map(({ agent }) => agent)), shown);
  const caps = capsFor(agents.size);
  const histories = await selectHistories(workspace, now, shown);

  const overviews: AgentOverview[] = [];
  for (const [agent, members] of agents) {
    const own = (totals: Total[] = []): Total[] => totals.filter((total) => shown(total.agent) === agent);
    const history = histories.get(agent) ?? { traffic: [], probes: [], sizesOf: () => undefined };
    const merged = members.length > 1;
    overviews.push({
      agent,
      windows: windows.map(({ name, traffic, probes, usual, sample }) =>
        windowOverview(
          name,
          {
            traffic: own(traffic),
            probes: own(probes),
            usual: own(usual),
            sample: sampleOf(sample, (each) => shown(each) === agent),
          },
          caps,
        ),
      ),
      findings: detect(history, now),
      lastTurnAt: await lastTurnAt(db, members.slice(0, MAX_AGENTS), to),
      catalogue: merged ? undefined : await sizeOf(workspace, { agent: members[0], to, probes: false }, caps),
      versions: merged
        ? []
        : await newVersions(
            db,
            windows.map(({ traffic }) => own(traffic)),
            now,
            caps,
          ),
    });
  }
  return { agents: overviews, unjoinedLabels: await countUnjoined(db, {}) };
}

async function lastTurnAt(db: Db, agents: string[], to: number): Promise<number | undefined> {
  const positions: number[] = [];
  for (const agent of agents) {
    const query = db.selectFrom("toolsight_turns").select("position").where("agent", "=", agent);
    const row = await query
      .where("position", "<", positionAt(to))
      .orderBy("position", "desc")
      .limit(1)
      .executeTakeFirst();
    if (row) positions.push(row.position);
  }
  return positions.length > 0 ? timeAt(Math.max(...positions)) : undefined;
}

async function sizeOf(workspace: Workspace, selection: Selection, caps: Caps): Promise<AgentOverview["catalogue"]> {
  const latest = await latestCatalogue(workspace, selection);
  if (!latest) return undefined;
  const { tools, deferred, servers } = catalogueSize(latest.catalogues);
  const kept = servers.slice(0, 2 * caps.server).filter(({ name }) => name !== OTHER);
  const rest = tools - sum(kept.map((server) => server.tools));
  return { tools, deferred, servers: rest > 0 ? [...kept, { name: OTHER, tools: rest }] : kept };
}

/** The busiest versions of each window, so that the newest has a place. The oldest of them is no change. */
async function newVersions(db: Db, windows: Total[][], now: number, caps: Caps): Promise<AgentOverview["versions"]> {
  const busiest = windows.flatMap((traffic) => {
    const turns = traffic.filter(({ name, catalogue }) => name === "turns" && catalogue !== "");
    const keep = keepCommonest(
      turns.map(({ catalogue, value }) => [catalogue, value]),
      caps.catalogue,
    );
    return turns.filter(({ catalogue }) => keep(catalogue) === catalogue);
  });
  const versions: AgentOverview["versions"] = [];
  for (const { agent, catalogue } of uniqueBy(busiest, (total) => total.catalogue)) {
    const since = await firstBucket(db, { agent, catalogue }, now - 2 * USUAL);
    if (since !== undefined) versions.push({ version: catalogue, since });
  }
  return versions.sort((a, b) => a.since - b.since).slice(1);
}
