import { stringify } from "../providers/json.js";
import { cut } from "../support/cut.js";
import { redact } from "../support/redact.js";

const MAX_SHOWN = 60;

/** A value from a file, fit to stand in a message. */
export function quoted(value: unknown): string {
  return cut(redact((stringify(value) ?? "").slice(0, 10 * MAX_SHOWN)), MAX_SHOWN);
}
