import { stringify } from "yaml";
import type { RuleGroup } from "./alert-rule.js";
import { HEALTH } from "./alerts-health.js";
import { QUALITY } from "./alerts-quality.js";

const HEADER = `# Explained in docs/alerts.md. Needs Prometheus 2.42 or later. The order of the rules in a group matters.
# Generated from dashboards/src/alerts.ts by: npm run generate
`;

function render(groups: RuleGroup[]): string {
  return HEADER + stringify({ groups }, { lineWidth: 0 });
}

/** The text of each rule file, by its name in `dashboards/`. */
export const RULE_FILES: Record<string, string> = {
  "quality.rules.yml": render(QUALITY),
  "health.rules.yml": render(HEALTH),
};
