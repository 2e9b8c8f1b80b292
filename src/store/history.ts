import { groupBy, isDefined } from "../measure/collections.js";
import { estimateOf, sampleOf } from "../measure/estimate.js";
import { partsOf, subjectOf } from "../measure/tally.js";
import { DAY, HOUR } from "../measure/time.js";
import type { History } from "../watch/detect.js";
import type { Estimates } from "../watch/estimates.js";
import { commonest, USUAL } from "../watch/overview.js";
import { LOOKBACK, Reading, stretchesUntil } from "../watch/readings.js";
import { type ServerSizes, serverSizes } from "../watch/servers.js";
import { type BucketTotal, SECTION, selectCounts } from "./rollups.js";
import { selectSample } from "./samples.js";
import type { Db } from "./schema.js";
import type { Workspace } from "./workspace.js";

/** Only tools with events can have collapsed, and of those only the ones with the most are tested. */
const MAX_TOOLS_TESTED = 200;
/** Turns with a rarer set of tools than these say nothing about servers. */
const MAX_LISTS = 64;

type Row = BucketTotal & { grain: number };

async function selectRows(db: Db, now: number, section: number, subjects?: string[]): Promise<Row[]> {
  const [wanted, tools] = [new Set(subjects), new Set(subjects?.map((subject) => partsOf(subject).at(-1)))];
  const rows: Row[] = [];
  for (const stretch of subjects?.length === 0 ? [] : stretchesUntil(now)) {
    for (const total of await selectCounts(db, {
      ...stretch,
      section,
      tail: subjects && ((tool) => tools.has(tool)),
    })) {
      if (!subjects || wanted.has(total.subject)) rows.push(Object.assign(total, { grain: stretch.grain }));
    }
  }
  return rows;
}

/** What the checks read, for each agent as `shown` names it. */
export async function selectHistories(
  workspace: Workspace,
  now: number,
  shown: (agent: string) => string,
): Promise<Map<string, History>> {
  const watched = await selectRows(workspace.db, now, SECTION.watched);
  const recent = watched.filter(({ name, bucket }) => name === "toolEvents" && bucket >= now - LOOKBACK);
  const tested = commonest(
    recent.map(({ subject, value }) => [subjectOf(partsOf(subject)[0], partsOf(subject)[2]), value]),
    MAX_TOOLS_TESTED,
  );
  const rows = [...watched, ...(await selectRows(workspace.db, now, SECTION.toolTrials, tested))];

  const estimatesOf = await estimateFinder(workspace, now);
  const histories = new Map<string, History>();
  for (const [agent, own] of groupBy(rows, (row) => shown(row.agent))) {
    const readings = (probe: boolean): Reading[] =>
      [
        ...groupBy(
          own.filter((row) => row.probe === probe),
          ({ bucket }) => bucket,
        ),
      ]
        .map(([from, group]) => new Reading({ from, to: from + (group[0]?.grain ?? 0) }, group))
        .sort((a, b) => a.from - b.from);
    const sizes = await selectSizes(workspace, own);
    histories.set(agent, {
      traffic: readings(false),
      probes: readings(true),
      sizesOf: (lists) => sizes.get(lists),
      estimates: estimatesOf((each) => shown(each) === agent),
    });
  }
  return histories;
}

async function estimateFinder(
  workspace: Workspace,
  now: number,
): Promise<(isOwn: (agent: string) => boolean) => Estimates> {
  const since = Math.floor((now - DAY) / HOUR) * HOUR;
  const before = await selectSample(workspace, { from: since - USUAL, to: since, probes: false });
  const after = await selectSample(workspace, { from: since, to: since + DAY + HOUR, probes: false });
  return (isOwn) => ({
    since,
    before: estimateOf(sampleOf(before, isOwn), 0),
    after: estimateOf(sampleOf(after, isOwn), MAX_TOOLS_TESTED),
  });
}

async function selectSizes(workspace: Workspace, rows: Row[]): Promise<Map<string, ServerSizes>> {
  const uses = rows.filter(({ name }) => name === "lists");
  const among = (some: Row[]): string[] =>
    commonest(
      some.map(({ subject, value }) => [subject, value]),
      MAX_LISTS / 2,
    );
  // The newest are taken apart, or a catalogue deployed minutes ago would lose to the old ones.
  const finest = uses.reduce((least, { grain }) => Math.min(least, grain), Infinity);
  const lists = [...among(uses), ...among(uses.filter(({ grain }) => grain === finest))];
  const catalogues = await workspace.catalogues(lists.flatMap(partsOf));
  return new Map(
    [...new Set(lists)].map((each) => [
      each,
      serverSizes(
        partsOf(each)
          .map((id) => catalogues.get(id))
          .filter(isDefined),
      ),
    ]),
  );
}
