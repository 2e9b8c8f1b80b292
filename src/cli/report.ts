import { existsSync } from "node:fs";
import type { ReportQuery } from "../api/toolsight.js";
import { createToolsight } from "../index.js";
import { IN_MEMORY, isPostgres, locate } from "../store/location.js";
import { formatReport } from "./format-report.js";
import { withToolsight } from "./open.js";

export interface ReportFlags extends ReportQuery {
  store: string;
  json?: boolean;
}

export async function report({ store, json, ...query }: ReportFlags): Promise<void> {
  const location = locate(store);
  if (location !== IN_MEMORY && !isPostgres(location) && !existsSync(location)) {
    throw new Error(`there is no store at ${location}. Name one with --store, or try: toolsight demo`);
  }
  await withToolsight(
    (onWarning) => createToolsight({ store, onWarning }),
    async (sight) => {
      const figures = await sight.report(query);
      console.log(json ? JSON.stringify(figures, null, 2) : formatReport(figures));
    },
  );
}
