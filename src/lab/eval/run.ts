import { setMaxListeners } from "node:events";
import { clearTimeout, setTimeout } from "node:timers";
import { Budget } from "../../judge/budget.js";
import { statusOf } from "../../judge/caller.js";
import { type Answer, attempt, OverBudget } from "./attempt.js";
import type { Job, Plan } from "./plan.js";

const FAILURES_IN_A_ROW = 5;
/** A wrong key, no access, or no such model: no other request would fare better. */
const REFUSALS = new Set<number | undefined>([401, 403, 404]);
/** Calls under way are paid for, so a stop waits this long for them. */
const GRACE_MS = 5000;

export interface Limits {
  maxCalls: number;
  maxTokens?: number;
  concurrency: number;
  signal?: AbortSignal;
}

export type Outcome = { answer: Answer } | { error: string; status?: number };

export interface Run {
  stopped: "done" | "calls" | "tokens" | "refused" | "failures" | "interrupted";
  /** For `tokens`: the most that the next call could have taken. */
  ceiling?: number;
  lastError?: string;
  spent: Budget["spent"];
}

/** Tells `keep` of each job that was answered or failed. One that a stop cut short is left for another run. */
export async function runJobs(
  plan: Plan,
  jobs: Job[],
  { maxCalls, maxTokens = Number.POSITIVE_INFINITY, concurrency, signal }: Limits,
  keep: (job: Job, outcome: Outcome) => void | Promise<void>,
): Promise<Run> {
  const budget = new Budget(maxTokens, maxCalls);
  const run: Run = { stopped: "done", spent: budget.spent };
  const stop = (why: Run["stopped"]): void => {
    if (run.stopped === "done") run.stopped = why;
  };
  const calls = new AbortController();
  setMaxListeners(0, calls.signal);
  let grace: NodeJS.Timeout | undefined;
  const interrupt = (): void => {
    stop("interrupted");
    grace = setTimeout(() => calls.abort(), GRACE_MS);
  };
  let [next, failuresInARow, hasAnswered] = [0, 0, false];

  const outcomeOf = async (job: Job): Promise<Outcome | undefined> => {
    try {
      const answer = await attempt(plan.subject, job.request, plan.toolsFor(job), { budget, signal: calls.signal });
      [failuresInARow, hasAnswered] = [0, true];
      return { answer };
    } catch (error) {
      if (calls.signal.aborted) return undefined;
      if (error instanceof OverBudget) {
        run.ceiling = error.ceiling;
        stop(budget.spent.calls >= maxCalls ? "calls" : "tokens");
        return undefined;
      }
      const [status, cause] = [statusOf(error), plan.subject.client.explain(error)];
      if (run.stopped !== "refused") run.lastError = cause;
      // Once others have been answered, a refusal may be a filter's, and of this request alone.
      if (REFUSALS.has(status) && (!hasAnswered || status === 401)) stop("refused");
      if (++failuresInARow >= FAILURES_IN_A_ROW) stop("failures");
      return { error: cause, status };
    }
  };
  const work = async (goesOn: () => boolean): Promise<void> => {
    while (run.stopped === "done" && !calls.signal.aborted && goesOn()) {
      const job = jobs[next++];
      if (!job) return;
      const outcome = await outcomeOf(job);
      if (outcome) await keep(job, outcome);
    }
  };

  if (signal?.aborted) interrupt();
  signal?.addEventListener("abort", interrupt);
  try {
    // One at a time until the first answer, so that a wrong key costs one call.
    await work(() => !hasAnswered);
    await Promise.all(Array.from({ length: concurrency }, () => work(() => true)));
    return run;
  } finally {
    // Where an answer could not be kept, no more are to be paid for.
    calls.abort();
    clearTimeout(grace);
    signal?.removeEventListener("abort", interrupt);
  }
}
