import { setMaxListeners } from "node:events";
import { toolId } from "../measure/tool.js";
import type { JudgeCase } from "../store/judge-tasks.js";
import type { NewLabel, Selection } from "../store/store.js";
import type { RunTask } from "../store/tasks.js";
import { excerpt } from "../support/cut.js";
import { type Answer, readAnswer } from "./answer.js";
import { Budget } from "./budget.js";
import { call, ceilingOf, type Line } from "./caller.js";
import type { Model } from "./model.js";
import { promptFor } from "./prompt.js";
import { type Counts, type Ending, summarise } from "./summary.js";
import type { JudgeRun } from "./types.js";

/** One turn in so many is one that a reviewer has labelled. */
const COMPARE_EVERY = 5;
const FAILURES_IN_A_ROW = 5;
const REASON_CHARACTERS = 300;

/** What the judge needs of its toolsight. */
export interface Host {
  run: RunTask;
  label: (label: Omit<NewLabel, "position">) => Promise<unknown>;
  withdraw: (id: string) => Promise<unknown>;
  /** The gate that all kept text passes. */
  keep: (read: () => string | undefined) => string | undefined;
  /** The names of the app's search, gateway and code tools. */
  means: string[];
  /** The turns that its runs are asking about just now. */
  busy: Set<string>;
}

export interface Plan {
  model: Model;
  selection: Selection;
  turns: number;
  tokens: number;
  answerTokens: number;
  concurrency: number;
  signal: AbortSignal;
}

interface Drawn {
  id: string;
  reviewed: boolean;
}

/** One call of `sight.judge()`. It rejects only if the store fails. */
export class Run {
  readonly #host: Host;
  readonly #plan: Plan;
  readonly #line: Line;
  readonly #counts: Counts = {
    asked: 0,
    labelled: 0,
    unsure: 0,
    unlisted: 0,
    unreadable: 0,
    foundWrong: 0,
    compared: 0,
    hiddenCatalogue: 0,
  };
  #ending: Ending | undefined;
  #lastFault: string | undefined;
  #faultsInARow = 0;

  constructor(host: Host, plan: Plan) {
    const { model, answerTokens, signal, tokens } = plan;
    this.#host = host;
    this.#plan = plan;
    this.#line = { model, answerTokens, signal, budget: new Budget(tokens) };
    setMaxListeners(plan.concurrency + 1, signal);
  }

  async finish(): Promise<JudgeRun> {
    const { turns, concurrency, signal } = this.#plan;
    const { queue, withoutText, sawText } = await this.#draw();
    const work = async (): Promise<void> => {
      for (let next = queue.shift(); next && !this.#ending && !signal.aborted; next = queue.shift()) {
        await this.#take(next).catch((error: unknown) => {
          queue.length = 0;
          if (!signal.aborted) throw error;
        });
      }
    };
    // No call may still be spending when the run ends, however it ends.
    const workers = await Promise.allSettled(Array.from({ length: concurrency }, work));
    for (const worker of workers) if (worker.status === "rejected") throw worker.reason;

    const ranOut = !sawText && withoutText > 0 ? "no_text" : this.#counts.asked === turns ? "turns" : "no_turns";
    const ending = this.#ending ?? { stopped: signal.aborted ? "aborted" : ranOut };
    return summarise(this.#counts, this.#line.budget.spent, ending, { withoutText, lastFault: this.#lastFault });
  }

  /** Reviewed turns are spread through the queue, so that a run which ends early still has its share. */
  async #draw(): Promise<{ queue: Drawn[]; withoutText: number; sawText: boolean }> {
    const { selection, turns: count } = this.#plan;
    const fresh = await this.#host.run("drawForJudge", { selection, count, reviewed: false });
    const known = await this.#host.run("drawForJudge", { selection, count, reviewed: true });
    const queue = [
      ...fresh.ids.map((id, index) => ({ id, reviewed: false, place: index })),
      ...known.ids.map((id, index) => ({ id, reviewed: true, place: index * (COMPARE_EVERY - 1) + 0.5 })),
    ];
    return {
      queue: queue.sort((a, b) => a.place - b.place).slice(0, count),
      withoutText: fresh.withoutText + known.withoutText,
      sawText: fresh.sawText || known.sawText,
    };
  }

  async #take(drawn: Drawn): Promise<void> {
    const { busy } = this.#host;
    if (busy.has(drawn.id)) return;
    busy.add(drawn.id);
    try {
      await this.#judge(drawn);
    } finally {
      busy.delete(drawn.id);
    }
  }

  async #judge(drawn: Drawn): Promise<void> {
    const read = (searches: string[]): Promise<JudgeCase | undefined> =>
      this.#host.run("readJudgeCase", { id: drawn.id, searches, means: this.#host.means });
    const first = await read([]);
    if (!first || first.candidates.length === 0 || this.#ending) return;

    const line = this.#lineFor(first);
    let answer = await this.#ask(line, first, !first.whole);
    if (answer?.kind === "search") {
      const second = await read(answer.queries);
      answer = second && (await this.#ask(line, second, false));
    }
    if (answer && answer.kind !== "search") await this.#record(drawn, first, answer);
  }

  /** A turn counts as asked from its first call on. */
  #lineFor({ hidden }: JudgeCase): Line {
    const { model } = this.#line;
    let calls = 0;
    const ask: Model["ask"] = (...given) => {
      if (calls++ === 0) {
        this.#counts.asked++;
        this.#counts.hiddenCatalogue += Number(hidden);
      }
      return model.ask(...given);
    };
    return { ...this.#line, model: { ...model, ask } };
  }

  async #ask(line: Line, given: JudgeCase, maySearch: boolean): Promise<Answer | undefined> {
    const { answerTokens, signal, model } = line;
    const prompt = promptFor(given, maySearch);
    try {
      const reply = await call(line, prompt);
      if (reply?.cutOff) return { kind: "unreadable", fault: "the answer was cut off, so raise answerTokens" };
      if (reply) return readAnswer(reply.text, new Set(given.candidates.map(toolId)), maySearch);
      this.#ending ??= { stopped: "tokens", ceiling: ceilingOf(prompt, answerTokens) };
    } catch (error) {
      if (!signal.aborted) this.#fault(model.explain(error));
    }
    return undefined;
  }

  async #record({ id, reviewed }: Drawn, given: JudgeCase, answer: Exclude<Answer, { kind: "search" }>): Promise<void> {
    if (answer.kind === "unreadable") this.#fault(answer.fault);
    else this.#faultsInARow = 0;
    if (answer.kind !== "needs") {
      // A withdrawal with no label says nothing of the turn, and keeps it from being paid for again.
      await this.#host.withdraw(given.labelId);
      this.#counts[answer.kind]++;
      return;
    }

    const { called, builtinCalled, labelId } = given;
    // A step on the way is no fault if it was taken, and none if it was not.
    const steps = answer.helpful.filter((name) => called.includes(name) && !answer.needs.flat().includes(name));
    const expected = [...answer.needs, ...steps.map((name) => [name])];
    const kept = this.#host.keep(() => answer.reason);
    const reason = kept && excerpt(kept, REASON_CHARACTERS);
    await this.#host.label({
      id: labelId,
      reference: id,
      source: "judge",
      claim: { expected },
      reason,
      mayBeRetry: false,
    });

    const allMet = expected.every((need) => need.some((name) => called.includes(name) || builtinCalled.includes(name)));
    const isRight = allMet && called.every((name) => expected.flat().includes(name));
    this.#counts.labelled++;
    this.#counts.foundWrong += Number(!isRight);
    this.#counts.compared += Number(reviewed);
  }

  #fault(cause: string): void {
    this.#lastFault = cause;
    if (++this.#faultsInARow >= FAILURES_IN_A_ROW) this.#ending ??= { stopped: "failures" };
  }
}
