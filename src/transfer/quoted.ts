import { stringify } from "../providers/json.js";
import { redact } from "../support/redact.js";

const MAX_SHOWN = 60;

/** A value from a file, fit to stand in a message. */
export function quoted(value: unknown): string {
  const text = redact((stringify(value) ?? "").slice(0, 10 * MAX_SHOWN));
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}
