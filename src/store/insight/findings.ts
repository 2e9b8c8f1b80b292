import { detect, type Finding, type History } from "../../watch/detect.js";
import { selectHistories } from "../history.js";
import type { Workspace } from "../workspace.js";

export interface AgentFinding extends Finding {
  agent: string;
}

/** What the checks make of the days before `now`, as the alerts would have it. The strongest evidence comes first. */
export async function selectFindings(
  workspace: Workspace,
  now: number,
  only: string | undefined,
): Promise<{ findings: AgentFinding[]; histories: Map<string, History> }> {
  const histories = await selectHistories(workspace, now, (agent) => agent);
  const findings = [...histories]
    .filter(([agent]) => only === undefined || agent === only)
    .flatMap(([agent, history]) => detect(history, now).map((finding) => ({ ...finding, agent })));
  return { findings: findings.sort((a, b) => b.evidence - a.evidence), histories };
}
