import { count, type Json, object, string, textOf } from "../json.js";

/** The status behind each kind of error that has only one. */
const STATUS = new Map<unknown, number>([
  ["authentication_failed", 401],
  ["rate_limit", 429],
  ["overloaded", 529],
  ["invalid_request", 400],
  ["model_not_found", 404],
]);

/** Claude Code wrote it, and no model. */
export function isSynthetic(entry: Json): boolean {
  return object(entry.message).model === "<synthetic>" || entry.isApiErrorMessage === true;
}

/** The cause of the failed call that an assistant message reports, as the other clients name it. */
export function failureOf(entry: Json): string | undefined {
  const kind = string(entry.error);
  // A reply that ran out of tokens was a reply all the same.
  if ((kind === undefined && entry.isApiErrorMessage !== true) || kind === "max_output_tokens") return undefined;
  const text = textOf(object(entry.message).content).slice(0, 200);
  const stated = count(entry.apiErrorStatus ?? entry.api_error_status) || /API Error:? \(?(\d{3})\b/.exec(text)?.[1];
  const status = stated ?? STATUS.get(kind);
  if (status !== undefined) return `http_${status}`;
  if (/aborted|timed out/i.test(text)) return "aborted";
  return /connect/i.test(text) ? "network" : "provider_error";
}

/** The cause of an attempt that is about to be retried. */
export function retryCause(status: unknown): string {
  return count(status) > 0 ? `http_${count(status)}` : "network";
}
