import { ToolSet, toolId } from "../measure/tool.js";
import { respelt, type StepContext } from "../providers/context.js";
import type { ReportedSearch } from "../providers/reported.js";
import type { Scope } from "./context.js";

const MAX_WAITING = 1000;
/** A search whose call has not come by then never had one. */
const MAX_WAIT_MS = 60_000;

interface Waiting {
  search: ReportedSearch;
  scope: Scope;
  at: number;
  /** A program was running, so it is a pre-filter's only if a request shows it. */
  inProgram: boolean;
}

/** How well a search explains the tools of a request. */
interface Fit {
  waiting: Waiting;
  sent: string[];
  share: number;
}

/** The searches that the app has recorded, each until the model call that it was for. */
export class Prefilters {
  #waiting: Waiting[] = [];

  get size(): number {
    return this.#waiting.length;
  }

  add(waiting: Waiting): void {
    this.#waiting.push(waiting);
    if (this.#waiting.length > MAX_WAITING) this.#waiting.shift();
  }

  /** Those that belong to a request. Where calls share a scope, the tools that each sends tell whose is whose. */
  take(scope: Scope, context: StepContext, opens: boolean, now: number): ReportedSearch[] {
    this.#waiting = this.#waiting.filter(({ at, search }) => now - at <= MAX_WAIT_MS && !search.taken);
    const hasTools = context.lists[0].catalogue.tools.length > 0;
    const fits = this.#waiting
      // A call without tools may be the one that rewrites the query.
      .filter((waiting) => scope.isWithin(waiting.scope) && (hasTools || waiting.search.results.length === 0))
      .map((waiting) => fitOf(waiting, context))
      .filter(({ waiting, sent }) => !waiting.inProgram || sent.length > 0);
    const own = fits.filter(({ waiting }) => !waiting.scope.isRoot);
    const allOwn = scope.namesTurn || own.every(({ share }) => share >= SHARE_OF_EMPTY);
    const taken = new Set((own.length > 0 && allOwn ? own : bestOf(fits, opens)).map(({ waiting }) => waiting));
    const searches = this.#waiting.filter((waiting) => taken.has(waiting)).map(({ search }) => search);
    this.#waiting = this.#waiting.filter((waiting) => !taken.has(waiting));
    return searches;
  }
}

/** An empty search fits any request, but less well than one whose results are all there. */
const SHARE_OF_EMPTY = 0.99;

function fitOf(waiting: Waiting, context: StepContext): Fit {
  const results = [...new ToolSet(waiting.search.results.map((tool) => respelt(context, tool)))];
  const sent = results.filter((tool) => context.lists[0].find(tool)).map(toolId);
  return { waiting, sent, share: results.length === 0 ? SHARE_OF_EMPTY : sent.length / results.length };
}

/** The best fit, the latest among equals, and any other that is needed to explain the request. */
function bestOf(fits: Fit[], opens: boolean): Fit[] {
  const [best, ...rest] = fits.toReversed().sort((a, b) => b.share - a.share || b.sent.length - a.sent.length);
  // In mid-turn, a search that left no trace in the request is more likely another turn's.
  if (!best || (best.sent.length === 0 && !opens)) return [];
  const explained = new Set(best.sent);
  const explainsMore = ({ share, sent }: Fit): boolean => {
    if (share < 1 || sent.every((id) => explained.has(id))) return false;
    for (const id of sent) explained.add(id);
    return true;
  };
  return [best, ...rest.filter(explainsMore)];
}
