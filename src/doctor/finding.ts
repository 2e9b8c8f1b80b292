export type Check = "traffic" | "endpoints" | "drops" | "tools" | "searches" | "labels";

export interface Finding {
  code:
    | "no_store"
    | "store_unreadable"
    | "no_traffic"
    | "only_probes"
    | "calls_failing"
    | "unreadable_replies"
    | "partial_turns"
    | "nothing_lately"
    | "unrecognised_endpoint"
    | "drops"
    | "no_tools"
    | "nothing_deferred"
    | "undeclared_prefilter"
    | "hidden_catalogue"
    | "undeclared_search"
    | "unreadable_results"
    | "undeclared_gateway"
    | "undeclared_code_tool"
    | "no_labels"
    | "unjoined_labels";
  /** A `problem` loses data or makes figures wrong. A `note` limits what they can say. */
  level: "problem" | "note";
  agent?: string;
  seen: string;
  fix: string;
}

/** What a check found, and what it can say when that is nothing. With neither, it had nothing to go by. */
export interface Result {
  findings: Finding[];
  passed?: string;
}

export function when(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16)}Z`;
}
