import type { Exchange, Step } from "../measure/exchange.js";
import { timeAt } from "../measure/order.js";
import type { Asked, Observation } from "../providers/interpreter.js";
import type { Memory } from "../providers/memory.js";
import { RecentMap } from "../providers/recent.js";
import { type Reported, reportedSteps } from "../providers/reported.js";
import type { Scope } from "./context.js";
import { Prefilters } from "./prefilters.js";
import { Programs } from "./programs.js";

const MAX_UNANSWERED = 1000;
/** Past this many in one exchange, a program's loop adds only calls of tools that it has not yet called. */
const MAX_CALLS = 1000;

type Addition = Partial<Pick<Exchange, "reported" | "programs" | "version" | "order">>;

/** Adds what the app reports to the exchange that comes next. Its methods run in the backlog, in the order of events. */
export class Reports {
  readonly #memory: Memory;
  readonly #prefilters = new Prefilters();
  readonly #programs = new Programs();
  /** What was added to requests that have not yet succeeded, for their retries and for a second tap. */
  readonly #unanswered = new RecentMap<string, Addition>(MAX_UNANSWERED);
  #count = 0;

  constructor(memory: Memory) {
    this.#memory = memory;
  }

  add(report: Reported, scope: Scope, position: number): void {
    const inProgram = report.type === "call" || this.#programs.isRunningIn(scope);
    if (inProgram) this.#programs.add(report, scope, position);
    if (report.type === "search") this.#prefilters.add({ search: report, scope, at: timeAt(position), inProgram });
  }

  addTo(asked: Asked, scope: Scope): Asked {
    if (this.#prefilters.size + this.#programs.size + this.#unanswered.size === 0) return asked;
    const key = keyOf(asked);
    const addition = this.#take(asked, scope) ?? this.#unanswered.get(key);
    if (!addition) return asked;
    this.#unanswered.set(key, addition);
    return { ...asked, exchange: { ...asked.exchange, ...addition } };
  }

  answered(asked: Asked, { exchange, pending = [] }: Observation, scope: Scope): void {
    if (this.#unanswered.size > 0) this.#unanswered.delete(keyOf(asked));
    if (this.#memory.seesIntoCode)
      this.#programs.start(exchange, pending, scope, this.#memory.contextWith(asked.lists));
  }

  #take({ exchange, lists }: Asked, scope: Scope): Addition | undefined {
    const context = this.#memory.contextWith(lists);
    const ran = exchange.opens ? undefined : this.#programs.finish(exchange);
    for (const { tool } of ran?.programs ?? []) this.#memory.codeTools.learn(tool);
    const stepsOf = (report: Reported, caller?: string): Step[] => {
      if (report.type === "search") report.taken = true;
      const spelt =
        report.type === "call" ? this.#memory.catalogue.spell(report.tool.name, report.tool.server ?? "") : undefined;
      return reportedSteps({ ...report, ...(spelt && { tool: spelt }) }, `app_${this.#count++}`, context, caller);
    };
    const fromCode = withoutLongLoops(ran?.reports ?? []).flatMap(({ report, caller }) => stepsOf(report, caller));
    const searches = this.#prefilters.take(scope, context, exchange.opens, timeAt(exchange.position));
    const filtered = searches.flatMap((search) => stepsOf(search));
    if (filtered.length + (ran?.programs.length ?? 0) === 0) return undefined;

    const addition: Addition = {
      reported: [...fromCode, ...filtered],
      programs: ran?.programs.length ? ran.programs : undefined,
    };
    if (filtered.length === 0 || this.#memory.declared.length > 0) return addition;
    // What a pre-filter picks differs with every request, and is no change to the catalogue.
    const picked = filtered.flatMap((step) => (step.type === "result" ? (step.found ?? []) : []));
    return { ...addition, version: lists[0].version(picked), order: undefined };
  }
}

function keyOf({ history, lead, lists, exchange }: Asked): string {
  return [history(), lead(), lists[0].catalogue.id, exchange.key, ...exchange.follows].join(" ");
}

function withoutLongLoops<T extends { report: Reported }>(made: T[]): T[] {
  const seen = new Set<string>();
  return made.filter(({ report }, index) => {
    const tool = report.type === "call" ? JSON.stringify(report.tool) : "";
    const isNew = !seen.has(tool);
    seen.add(tool);
    return index < MAX_CALLS || isNew;
  });
}
