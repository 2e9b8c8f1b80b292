import * as z from "zod";
import { modelOf } from "../judge/model.js";
import { type Host, Run } from "../judge/run.js";
import type { JudgeOptions, JudgeRun } from "../judge/types.js";
import { check, readReportQuery } from "./input.js";

const settings = z.strictObject({
  client: z.unknown().optional(),
  model: z.string().trim().optional(),
  budget: z
    .strictObject({ turns: z.int().min(0).max(10_000).default(50), tokens: z.int().min(0).default(1_000_000) })
    .prefault({}),
  // Past this, Anthropic's SDK refuses a call that is not streamed.
  answerTokens: z.int().min(16).max(20_000).default(2000),
  concurrency: z.int().min(1).max(16).default(3),
  signal: z.instanceof(AbortSignal).optional(),
  from: z.unknown().optional(),
  to: z.unknown().optional(),
  agent: z.unknown().optional(),
});

/** `sight.judge()`, in a file of its own so that it is loaded only when it is called. */
export function judge(options: JudgeOptions, host: Host, closed: AbortSignal): Promise<JudgeRun> {
  const { model, budget, answerTokens, concurrency, signal, from, to, agent } = check(
    settings,
    options,
    "judge options",
  );
  return new Run(host, {
    model: modelOf({ client: options.client, model }),
    selection: readReportQuery({ from, to, agent }),
    ...budget,
    answerTokens,
    concurrency,
    signal: AbortSignal.any(signal ? [signal, closed] : [closed]),
  }).finish();
}
