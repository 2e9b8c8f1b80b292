import { SearchTools } from "./own-search.js";
import { Recent } from "./recent.js";
import type { StepContext } from "./steps.js";
import { ToolCache } from "./tool-cache.js";
import { declaredList, type ToolList } from "./tool-list.js";
import { Versions } from "./versions.js";

const MAX_REMEMBERED = 10_000;

export interface InterpreterOptions {
  searchTools: readonly string[];
  catalogue?: readonly unknown[];
  keep: StepContext["keep"];
}

/** All that outlives one call: what the app declared, and what earlier calls showed. Every part is bounded. */
export class Memory {
  readonly tools = new ToolCache();
  readonly versions = new Versions();
  /** Conversations at the provider that were seen to start empty, and so hide nothing from their first turn. */
  readonly emptyThreads = new Recent<string>(MAX_REMEMBERED);
  /** The marks of paused replies. One that holds only text looks like a prefill when it is sent back. */
  readonly pausedReplies = new Recent<string>(MAX_REMEMBERED);
  readonly searchTools: SearchTools;
  readonly declared: ToolList[];
  readonly keep: StepContext["keep"];

  constructor({ searchTools, catalogue, keep }: InterpreterOptions) {
    this.searchTools = new SearchTools(searchTools);
    this.declared = catalogue ? [declaredList(catalogue)] : [];
    this.keep = keep;
  }

  contextWith(lists: StepContext["lists"]): StepContext {
    return { lists, searchTools: this.searchTools, keep: this.keep };
  }
}
