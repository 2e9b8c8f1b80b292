import { openRanker } from "../../../src/lab/rank/open.js";
import { reportReplay } from "../../../src/lab/replay/report.js";
import { tool } from "../kit.js";

export const SETTINGS = { topK: 5, queries: "recorded", misses: 100 } as const;

export const TOOLS = [
  tool("weather", "forecast of rain"),
  tool("radar", "rain rain map"),
  tool("mail", "send email"),
  tool("chat", "post message"),
  tool("calendar", "book meeting"),
  tool("files", "read document"),
  tool("clock", "current time", { deferred: false, tokens: 7 }),
];

/** A ranker that answers each query as `answer` says. */
export const rankerOf = (answer, kind = "module") =>
  ({
    kind,
    name: kind,
    close: async () => undefined,
    index: async (tools) => ({ search: async (queries, limit) => queries.map((each) => answer(each, tools, limit)) }),
  }) as never;

export async function reportOf(requests, { ranker = undefined as any, toolbox = {}, ...settings }: any = {}) {
  return reportReplay(
    { source: "tools", tools: TOOLS, duplicates: [], deferral: "some", ...toolbox },
    { source: "requests", requests, notes: [] },
    ranker ?? (await openRanker({})),
    { ...SETTINGS, ...settings },
  );
}

export const counts = ({ hits, total }) => [hits, total];

const percent = (share) => (100 * share).toFixed(1);
export const shown = ({ hits, total, value, low, high }) =>
  total === 0 ? "no data" : `${percent(value)}% (${hits}/${total}, ${percent(low)} to ${percent(high)})`;
