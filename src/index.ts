import { assemble } from "./api/create.js";
import type { Options } from "./api/options.js";
import type { Toolsight } from "./api/toolsight.js";

export type { Options } from "./api/options.js";
export type {
  AuditQuery,
  Confirmation,
  Correction,
  JudgeRequest,
  ReportQuery,
  Toolsight,
  TurnsQuery,
} from "./api/toolsight.js";
export type { Context } from "./capture/context.js";
export type { RecordedSearch } from "./capture/record-search.js";
export type { JudgeRun } from "./judge/types.js";
export type { Figures } from "./measure/figures.js";
export type { Rate } from "./measure/rate.js";
export type { Report } from "./measure/report.js";
export type { Tool } from "./measure/tool.js";
export type { Outcome } from "./measure/verdict.js";
export type { Turn } from "./measure/view.js";
export type { Receipt } from "./store/store.js";

/**
 * Starts measuring. It returns at once and throws only for invalid options; the store opens in the background.
 *
 * @example
 * const sight = createToolsight({ agent: "support" });
 * const client = sight.wrap(new Anthropic());
 * const message = await client.messages.create(request);
 * await sight.correct(message.id, { expected: ["calendar_create_event"] });
 */
export function createToolsight(options: Options = {}): Toolsight {
  return assemble(options, () => Date.now());
}
