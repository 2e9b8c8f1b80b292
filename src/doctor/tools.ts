import { indexOf, MANY_TOOLS } from "../measure/catalogue.js";
import { sum } from "../measure/collections.js";
import { catalogueSize } from "../measure/report.js";
import type { TurnRecord } from "../measure/turn.js";
import { number, plural, some } from "../support/numbers.js";
import type { Sample } from "./evidence.js";
import { type Finding } from "./finding.js";

/** Fewer turns than this say nothing of a habit. */
const HABIT = 10;
const CLAUDE_CODE_TOOLS = ["Bash", "Read", "Edit"];

export function toolFindings({ turns }: Sample): Finding[] {
  const whole = turns.filter(({ partial }) => !partial);
  return [noTools, nothingDeferred, undeclaredPrefilter, hiddenCatalogue].flatMap((check) => check(whole) ?? []);
}

function noTools(turns: TurnRecord[]): Finding | undefined {
  const bare = ({ reach, searches, called }: TurnRecord): boolean =>
    reach.atStart.length + searches.length + called.size === 0;
  if (turns.length === 0 || !turns.every(bare)) return undefined;
  return {
    code: "no_tools",
    level: "problem",
    seen: `No tool was offered or called in the latest ${plural(turns.length, "turn")}, so there is nothing to measure.`,
    fix: "Wrap the client that sends the tools, or point that one at the proxy. A request whose body is a stream cannot be read, and tools that only the prompt describes are not seen.",
  };
}

function usesSearch({ reach, searches }: TurnRecord): boolean {
  return searches.length > 0 || reach.atStart.some((list) => list.source !== "app" && indexOf(list).defers);
}

/** The tools that the first request sent in full. */
function sentTools({ reach }: TurnRecord): number {
  const lists = reach.atStart.filter(({ source }) => source !== "app");
  return sum(lists.map((list) => list.tools.filter(({ deferred, kind }) => !deferred && !kind).length));
}

function nothingDeferred(turns: TurnRecord[]): Finding | undefined {
  // The app's own search may have brought what a later turn sends.
  const searching = turns.some((turn) => turn.first.ownSearch && turn.searches.length > 0);
  const sendsAll = (turn: TurnRecord): boolean =>
    !usesSearch(turn) && !(searching && turn.first.ownSearch) && sentTools(turn) >= MANY_TOOLS;
  // Side calls with few tools say nothing either way, and the latest of the others shows today's set-up.
  const latest = turns.find((turn) => usesSearch(turn) || sendsAll(turn));
  if (!latest || !sendsAll(latest)) return undefined;
  const behindUrl =
    "Claude Code and the Agent SDK turn tool search off behind a custom base URL, such as the proxy's: set ENABLE_TOOL_SEARCH=true.";
  const others =
    "Mark tools with defer_loading and add the provider's tool search. If the app picks the tools before each call, tell of that with sight.recordSearch().";
  const isClaudeCode = CLAUDE_CODE_TOOLS.every((name) => latest.reach.entry(name));
  return {
    code: "nothing_deferred",
    level: "problem",
    seen: `${number(turns.filter(sendsAll).length)} of the latest ${plural(turns.length, "turn")} sent many tools (${number(sentTools(latest))} at the last) and deferred none, so nothing is searched for and recall has no data.`,
    fix: isClaudeCode ? behindUrl : `${others} ${behindUrl}`,
  };
}

function undeclaredPrefilter(turns: TurnRecord[]): Finding | undefined {
  const latest = turns.filter((turn) => sentTools(turn) > 0).slice(0, 2 * HABIT);
  if (latest.length < HABIT || latest.some((turn) => usesSearch(turn) || turn.first.ownSearch)) return undefined;
  const lists = new Set(latest.map(({ first }) => first.catalogues.join())).size;
  if (lists <= latest.length / 2) return undefined;
  return {
    code: "undeclared_prefilter",
    level: "note",
    seen: `The latest ${plural(latest.length, "turn")} with tools sent ${number(lists)} different lists of them, and none searched.`,
    fix: "If the app picks the tools before each call, tell of that with sight.recordSearch({ query, results }) and give the catalogue option, so that a tool left out counts as a miss. The proxy cannot see such a choice: use the library. See docs/searches.md.",
  };
}

function hiddenCatalogue(turns: TurnRecord[]): Finding | undefined {
  // A list with deferred tools in it is the catalogue, though the app runs the search.
  const hides = ({ reach }: TurnRecord): boolean => reach.hiddenCatalogue && !reach.showsDeferred;
  const latest = turns.find((turn) => hides(turn) || usesSearch(turn));
  if (!latest || !hides(latest)) return undefined;
  const { unlistedServers: servers, atStart } = latest.reach;
  const cause =
    servers.length > 0
      ? `the provider lists the tools of ${some(servers)} by itself`
      : "the app finds or calls tools that it does not send";
  return {
    code: "hidden_catalogue",
    level: "note",
    seen: `In ${number(turns.filter(hides).length)} of the latest ${plural(turns.length, "turn")} the catalogue is hidden: ${cause}, and the last request shows ${plural(catalogueSize(atStart).tools, "tool")}. A tool that does not exist then counts as a search miss, and none can be listed as never retrieved.`,
    fix: "Give every tool in the catalogue option (the proxy's --catalogue FILE), or wrap the MCP client that lists them: sight.wrap(mcpClient). See docs/searches.md.",
  };
}
