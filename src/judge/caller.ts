import { clearTimeout, setTimeout } from "node:timers";
import { setTimeout as sleep } from "node:timers/promises";
import { object } from "../providers/json.js";
import { InvalidInputError } from "../support/errors.js";
import { retryAfter } from "../support/retry-after.js";
import type { Budget } from "./budget.js";
import type { Model, Reply } from "./model.js";

const ATTEMPTS = 3;
const BACKOFF_MS = 500;
const MAX_WAIT_MS = 60_000;
const TIMEOUT_MS = 180_000;
/** What a host wraps a prompt in. */
const FRAME_TOKENS = 100;

export interface Purse {
  budget: Budget;
  signal: AbortSignal;
}

export interface Line extends Purse {
  model: Model;
  answerTokens: number;
}

type Ask<T> = (signal: AbortSignal) => Promise<T>;

/** No tokenizer makes more than one token of a byte. */
export function ceilingOf(prompt: string, answerTokens: number): number {
  return Buffer.byteLength(prompt) + FRAME_TOKENS + answerTokens;
}

export function call(line: Line, prompt: string): Promise<Reply | undefined> {
  const { model, answerTokens: maxTokens } = line;
  return withRetries(line, ceilingOf(prompt, maxTokens), (signal) => model.ask(prompt, { signal, maxTokens }));
}

/** Each attempt is paid from the budget. `undefined`: the budget cannot cover one. */
export async function withRetries<T extends { tokens?: number }>(
  { budget, signal }: Purse,
  ceiling: number,
  ask: Ask<T>,
): Promise<T | undefined> {
  let failure: { error: unknown } | undefined;
  for (let attempt = 1; ; attempt++) {
    try {
      const reply = await budget.spend(ceiling, signal, () => once(ask, signal));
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
async function once<T>(ask: Ask<T>, signal: AbortSignal): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort(signal.reason);
  const timer = setTimeout(() => controller.abort(new Error(`no answer within ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
  signal.addEventListener("abort", abort);
  try {
    return await new Promise<T>((resolve, reject) => {
      controller.signal.addEventListener("abort", () => reject(controller.signal.reason));
      ask(controller.signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}

export function statusOf(error: unknown): number | undefined {
  const status = object(error).status ?? object(error).statusCode;
  return typeof status === "number" ? status : undefined;
}

function mayPass(error: unknown): boolean {
  const status = statusOf(error);
  if (status === undefined) return !(error instanceof InvalidInputError);
  return status >= 500 || [408, 409, 429].includes(status);
}

function waitAskedBy(error: unknown): number | undefined {
  const { headers } = object(error);
  if (!(headers instanceof Headers)) return undefined;
  const exact = Number.parseFloat(headers.get("retry-after-ms") ?? "");
  return exact >= 0 ? exact : retryAfter(headers.get("retry-after"));
}
