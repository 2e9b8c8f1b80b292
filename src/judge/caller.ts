import { clearTimeout, setTimeout } from "node:timers";
import { setTimeout as sleep } from "node:timers/promises";
import { object } from "../providers/json.js";
import { InvalidInputError } from "../support/errors.js";
import type { Budget } from "./budget.js";
import type { Model, Reply } from "./model.js";

const ATTEMPTS = 3;
const BACKOFF_MS = 500;
const MAX_WAIT_MS = 60_000;
const TIMEOUT_MS = 180_000;
/** What a host wraps a prompt in. */
const FRAME_TOKENS = 100;

export interface Line {
  model: Model;
  budget: Budget;
  answerTokens: number;
  signal: AbortSignal;
}

/** No tokenizer makes more than one token of a byte. */
export function ceilingOf(prompt: string, answerTokens: number): number {
  return Buffer.byteLength(prompt) + FRAME_TOKENS + answerTokens;
}

/** Each attempt is paid from the budget. `undefined`: the budget cannot cover one. */
export async function call(line: Line, prompt: string): Promise<Reply | undefined> {
  const { budget, answerTokens, signal } = line;
  let failure: { error: unknown } | undefined;
  for (let attempt = 1; ; attempt++) {
    try {
      const reply = await budget.spend(ceilingOf(prompt, answerTokens), signal, () => once(line, prompt));
      if (reply || !failure) return reply;
      break;
    } catch (error) {
      failure = { error };
      if (attempt === ATTEMPTS || signal.aborted || !mayPass(error)) break;
      await sleep(Math.min(waitAskedBy(error) ?? BACKOFF_MS * 2 ** attempt, MAX_WAIT_MS), undefined, { signal });
    }
  }
  throw failure.error;
}

/** It ends at a timeout or an abort, even if the user's function heeds neither. */
async function once({ model, answerTokens, signal }: Line, prompt: string): Promise<Reply> {
  const controller = new AbortController();
  const abort = (): void => controller.abort(signal.reason);
  const timer = setTimeout(() => controller.abort(new Error(`no answer within ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
  signal.addEventListener("abort", abort);
  try {
    return await new Promise<Reply>((resolve, reject) => {
      controller.signal.addEventListener("abort", () => reject(controller.signal.reason));
      model.ask(prompt, { signal: controller.signal, maxTokens: answerTokens }).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}

function mayPass(error: unknown): boolean {
  const status = object(error).status ?? object(error).statusCode;
  if (typeof status !== "number") return !(error instanceof InvalidInputError);
  return status >= 500 || [408, 409, 429].includes(status);
}

function waitAskedBy(error: unknown): number | undefined {
  const { headers } = object(error);
  if (!(headers instanceof Headers)) return undefined;
  const read = (name: string): number => Number.parseFloat(headers.get(name) ?? "");
  return [read("retry-after-ms"), read("retry-after") * 1000].find((wait) => wait >= 0);
}
