import { bareTool, type Tool, toolId } from "../measure/tool.js";
import type { Gateways, Role, SearchTools } from "./roles.js";
import type { ToolList } from "./tool-list.js";

/** What reading one exchange needs to know besides its items. */
export interface StepContext {
  /** The request's tools, and then any other list that defines some. */
  lists: [ToolList, ...ToolList[]];
  searchTools: SearchTools;
  gateways: Gateways;
  /** The app's tools that run the model's programs. */
  codeTools: Role;
  /** A wrapped MCP client reports what those programs call. */
  seesIntoCode: boolean;
  /** Whether the tool is in one of `lists`, or was in a recent request. */
  everListed: (tool: Tool) => boolean;
  /** Returns what may be kept of a piece of text: nothing, unless the app asked for it. */
  keep: (text: () => string | undefined) => string | undefined;
}

export function scoped({ lists }: StepContext, tool: Tool): Tool {
  return lists[0].scope(tool, lists);
}

/** The ways in which apps put a server's name before its tool's, on a wire that has no place for it. */
export function prefixesOf(server: string): string[] {
  return [`mcp__${server}__`, `${server}__`, `${server}_`, `${server}-`, ""];
}

/** A tool as the app's own words give it, such as a search result, spelt as the lists spell it. */
export function respelt(context: StepContext, given: Tool): Tool {
  const { lists, gateways } = context;
  const { name, server } = given;
  const spellings = [toolId(given), ...(server === undefined ? [] : prefixesOf(server).map((prefix) => prefix + name))];
  for (const spelling of spellings) {
    const listed = lists.map((list) => list.find({ name: spelling })).find((entry) => entry !== undefined);
    if (listed) return bareTool(listed);
  }
  if (server !== undefined && gateways.takeServers(lists)) return given;
  return lists.reduce((tool: Tool, list) => list.scope(tool, lists), { name });
}
