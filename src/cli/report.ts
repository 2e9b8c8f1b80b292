import type { ReportQuery } from "../api/toolsight.js";
import { createToolsight } from "../index.js";
import { isCollector } from "../store/location.js";
import { checkStore } from "./existing-store.js";
import { formatReport } from "./format-report.js";
import { withToolsight } from "./open.js";
import { printableJson } from "./text.js";
import { type TokenFlags, tokenOf } from "./token.js";

export interface ReportFlags extends ReportQuery, TokenFlags {
  store: string;
  json?: boolean;
}

export async function report({ store, json, token, tokenFile, ...query }: ReportFlags): Promise<void> {
  if (!isCollector(store)) checkStore(store);
  await withToolsight(
    (onWarning) => createToolsight({ store, token: tokenOf({ token, tokenFile }), onWarning }),
    async (sight) => {
      const figures = await sight.report(query);
      console.log(json ? printableJson(figures) : formatReport(figures));
    },
  );
}
