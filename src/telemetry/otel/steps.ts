import type { Context } from "@opentelemetry/api";
import type { CallStep, Exchange, ResultStep, SearchStep, StepId } from "../../measure/exchange.js";
import { type Tool, ToolSet, toolId } from "../../measure/tool.js";

/** A model call that has ended. Times are epoch milliseconds. */
export interface ModelCall {
  exchange: Exchange;
  context: Context;
  requestModel: string;
  start: number;
  end: number;
}

export interface Search {
  call: ModelCall;
  step: SearchStep;
  /** Absent if none was seen. */
  result?: ResultStep;
  /** When the app sent the result of a search that it ran. */
  answeredAt?: number;
}

export interface Choice {
  call: ModelCall;
  step: CallStep;
  /** A search of this turn returned the tool. */
  retrieved: boolean;
  /** Its place in the first ranking that held it, from 1. */
  rank?: number;
}

export type Finished = Search | Choice;

export function isChoice(finished: Finished): finished is Choice {
  return finished.step.type === "call";
}

/** The searches and choices of one turn, as its model calls end. Each is returned once, when all is known of it. */
export class TurnSteps {
  #waiting: Finished[] = [];
  /** Steps that are done with. Their results come again with every request. */
  readonly #settled = new Set<string>();
  readonly #retrieved = new ToolSet();
  readonly #ranks = new Map<string, number>();
  #mcpCalls = new Set<string>();

  /** `mayBeSearch` picks the calls that only their result can tell from a search. */
  add(call: ModelCall, mayBeSearch: (tool: Tool) => boolean): Finished[] {
    const { results, steps } = call.exchange;
    // Those that name their step go first, so that one with a made-up id cannot take it.
    const named = results.filter((result) => this.#find(result));
    const finished = [...new Set([...named, ...results])].flatMap((result) => this.#answer(result, call.start));
    finished.push(...this.releaseChoices());

    // An MCP call repeats the request for its approval, and the two are one choice.
    const approved = this.#mcpCalls;
    for (const { id, tool } of results) if (tool) approved.delete(mcpKey({ id, tool }));
    this.#mcpCalls = new Set();
    for (const step of steps) {
      if (step.type === "search") this.#waiting.push({ call, step });
      else if (step.type === "result") finished.push(...this.#answerHosted(call, step));
      else if (!approved.has(mcpKey(step))) finished.push(...this.#choose(call, step, mayBeSearch));
    }
    return finished;
  }

  /** Takes the calls that might yet have been searches to be choices. */
  releaseChoices(): Finished[] {
    const choices = this.#waiting.filter(isChoice);
    for (const choice of choices) this.#settle(choice);
    return choices;
  }

  /** All that still waits, when no result will come. */
  release(): Finished[] {
    return this.#waiting.splice(0);
  }

  #choose(call: ModelCall, step: CallStep, mayBeSearch: (tool: Tool) => boolean): Finished[] {
    const { tool, builtin } = step;
    const choice = { call, step, retrieved: this.#retrieved.has(tool), rank: this.#ranks.get(toolId(tool)) };
    if (tool.server !== undefined) this.#mcpCalls.add(mcpKey(step));
    if (builtin || choice.retrieved || !mayBeSearch(tool)) {
      this.#settled.add(keyOf(step));
      return [choice];
    }
    this.#waiting.push(choice);
    return [];
  }

  #answerHosted(call: ModelCall, result: ResultStep): Finished[] {
    if (result.found && !this.#find(result)) {
      this.#waiting.push({ call, step: { type: "search", id: result.id, itemId: result.itemId, mode: "unknown" } });
    }
    return this.#find(result) ? this.#answer(result) : [];
  }

  #answer(result: ResultStep, answeredAt?: number): Finished[] {
    const waiting = this.#find(result) ?? this.#findRenamed(result);
    this.#settled.add(keyOf(result));
    if (!waiting) return [];
    this.#settle(waiting);
    if (isChoice(waiting) && !result.found) return [waiting];

    const { id, itemId } = waiting.step;
    const issued: SearchStep = isChoice(waiting) ? { type: "search", id, itemId, mode: "custom" } : waiting.step;
    const step = { ...issued, ...result.search };
    const found = result.error === undefined ? (result.found ?? []) : [];
    found.forEach((tool, index) => {
      this.#retrieved.add(tool);
      const isRanking = step.mode !== "name" && !result.unordered;
      if (isRanking && !this.#ranks.has(toolId(tool))) this.#ranks.set(toolId(tool), index + 1);
    });
    return [{ call: waiting.call, step, result, answeredAt }];
  }

  #find(result: StepId): Finished | undefined {
    const waiting = this.#waiting;
    return (
      waiting.find(({ step }) => keyOf(step) === keyOf(result)) ?? waiting.find(({ step }) => step.id === result.id)
    );
  }

  /** Where a host gives no ids, frameworks make them up, and a result then answers the first open search. */
  #findRenamed(result: ResultStep): Finished | undefined {
    if (!result.found || this.#settled.has(keyOf(result))) return undefined;
    return this.#waiting.find(({ step }) => step.type === "search" && step.mode === "custom");
  }

  #settle(finished: Finished): void {
    this.#waiting = this.#waiting.filter((each) => each !== finished);
    this.#settled.add(keyOf(finished.step));
  }
}

function keyOf({ id, itemId }: StepId): string {
  return itemId ?? id;
}

function mcpKey({ id, tool }: Pick<CallStep, "id" | "tool">): string {
  return `${id} ${toolId(tool)}`;
}
