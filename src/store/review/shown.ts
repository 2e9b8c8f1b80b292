import { serverOf, type Tool, toolId } from "../../measure/tool.js";
import { type Turn, viewOf } from "../../measure/view.js";
import type { JudgedTurn } from "../workspace.js";

/** The public view, less the servers that it reads out of tools' names, so that `toolId` spells each as labels do. */
export function shownTurn({ turn, assessment }: Omit<JudgedTurn, "row">): Turn {
  const isOwnServer = (tool: Tool): boolean =>
    tool.server !== serverOf({ name: tool.name }) ||
    turn.called.has(tool) ||
    turn.reach.retrieved.has(tool) ||
    turn.reach.entry(toolId(tool)) !== undefined;
  const view = viewOf(turn, assessment);
  const found = view.searches.flatMap(({ results, namedMisses = [] }) => [...results, ...namedMisses]);
  for (const tool of [...found, ...view.calls, view.loop]) if (tool && !isOwnServer(tool)) delete tool.server;
  return view;
}
