import { insideOf } from "../api/inside.js";
import type { Toolsight } from "../api/toolsight.js";

const [AGENT, CHECK] = ["demo", "tool_recall"] as const;

/** The path that the alert on a tool's collapse links to, with the onset that its check has found. */
export async function alertPath(sight: Toolsight): Promise<string> {
  const { run, now } = insideOf(sight);
  const { explanation } = await run("change", { agent: AGENT, check: CHECK, now: now() });
  return `/ui/changes?agent=${AGENT}&check=${CHECK}${explanation ? `&since=${explanation.spans.after.from}` : ""}`;
}
