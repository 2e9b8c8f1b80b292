import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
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
  if (location !== IN_MEMORY && !isPostgres(location)) checkFile(location);
  await withToolsight(
    (onWarning) => createToolsight({ store, onWarning }),
    async (sight) => {
      const figures = await sight.report(query);
      console.log(json ? JSON.stringify(figures, null, 2) : formatReport(figures));
    },
  );
}

/** The library would make an empty store or fall back to memory, and the report would say that there are no turns. */
function checkFile(path: string): void {
  if (!existsSync(path)) throw new Error(`there is no store at ${path}. Name one with --store, or try: toolsight demo`);
  try {
    for (const each of [path, dirname(path)]) accessSync(each, constants.W_OK);
  } catch {
    throw new Error(
      `reading ${path} takes write access to it and its folder, for locks. Run as its owner, or on a copy`,
    );
  }
}
