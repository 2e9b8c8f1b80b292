import { MANY_TOOLS } from "../measure/catalogue.js";
import type { Observation } from "../providers/interpreter.js";
import type { Health } from "../support/health.js";

/** Claude Code may stop deferring when it is given another base URL, so that measuring it would change it unseen. */
export function warnIfUndeferred({ exchange, lists: [list] }: Observation, health: Health): void {
  if (list?.catalogue.source !== "request" || list.defers || exchange.ownSearch || exchange.reported) return;
  const { length } = list.catalogue.tools;
  if (length < MANY_TOOLS) return;
  health.warn(
    "undeferred",
    `a request has ${length} tools and defers none, so there is no search to measure. Behind a base URL, Claude Code and the Agent SDK may need ENABLE_TOOL_SEARCH=true`,
  );
}
