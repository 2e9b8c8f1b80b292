import type { Section } from "../visit.js";
import { showChanges } from "./changes.js";
import { showOverview } from "./overview.js";
import { showPairs } from "./pairs.js";
import { INSIGHT_STYLES } from "./styles.js";
import { showTool } from "./tool.js";

export const INSIGHT: Section = {
  assets: [INSIGHT_STYLES],
  routes: (app) => {
    app.get("/ui", showOverview);
    app.get("/ui/changes", showChanges);
    app.get("/ui/tool", showTool);
    app.get("/ui/pairs", showPairs);
  },
};
