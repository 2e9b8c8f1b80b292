/** What the app reports, because no request or response shows it: a pre-filter's search, or a program's call. */
import type { Step } from "../measure/exchange.js";
import { type Tool, ToolSet } from "../measure/tool.js";
import { respelt, type StepContext } from "./context.js";
import type { CallItem, ResultItem } from "./reader.js";
import { searchInput } from "./search-input.js";
import { isSortedByName, stepsOf } from "./steps.js";

export interface ReportedSearch {
  type: "search";
  query?: string;
  results: Tool[];
  failed: boolean;
  /** An exchange has it. One recorded while a program runs is offered both as the program's and as a pre-filter's. */
  taken?: true;
}

export interface ReportedCall {
  type: "call";
  tool: Tool;
  /** Absent where the arguments were too long to hold. */
  input: unknown;
  /** Absent until the call has ended. */
  result?: Pick<ResultItem, "content" | "error">;
}

export type Reported = ReportedSearch | ReportedCall;

/** `caller` is the call that ran the program. A search with none is a pre-filter's. */
export function reportedSteps(report: Reported, id: string, context: StepContext, caller?: string): Step[] {
  if (report.type === "call") {
    const call: CallItem = { type: "call", id, tool: report.tool, input: report.input, hosted: false, caller };
    // One that has not ended gets a result all the same, or the next call of its tool would pass for a repeat.
    const steps = stepsOf(
      [call, { type: "result", id, hosted: false, content: "under way", ...report.result }],
      context,
    );
    if (steps[0]?.type === "call" && report.input === undefined) steps[0].invalidArguments = undefined;
    return steps;
  }
  const found = [...new ToolSet(report.results.map((tool) => respelt(context, tool)))];
  const asked = searchInput(report.query, caller === undefined ? "prefilter" : "custom", context);
  return [
    { type: "search", id, ...asked },
    {
      type: "result",
      id,
      found,
      inText: true,
      unordered: isSortedByName(found) || undefined,
      error: report.failed ? "error" : undefined,
    },
  ];
}
