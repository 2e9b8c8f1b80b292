import { readConfirmation, readCorrection } from "../../api/input.js";
import type { Json } from "../../providers/json.js";
import type { NewLabel } from "../../store/store.js";
import { InvalidInputError, messageOf } from "../../support/errors.js";
import { type TimeSettings, timeOf } from "../time.js";
import { flagIn, sourceIn, textIn, toolsIn } from "./cells.js";
import { type Field, fieldsOf, isThumbsDown, namesLabels } from "./fields.js";

export function isLabel(record: Json): boolean {
  return namesLabels(Object.keys(record)) || isThumbsDown(record);
}

/** `undefined` for a row that says nothing. `now` is the position of a label that gives no time. */
export function labelOf(record: Json, now: number, times: TimeSettings): NewLabel | undefined {
  const fields = fieldsOf(record);
  const read = <T>(field: Field, reader: (value: unknown) => T): T | undefined => {
    try {
      return fields[field] === undefined ? undefined : reader(fields[field]);
    } catch (error) {
      throw new InvalidInputError(`${field}: ${messageOf(error)}`);
    }
  };
  const someTools = (value: unknown): unknown => {
    const tools = toolsIn(value);
    return Array.isArray(tools) && tools.length === 0 ? undefined : tools;
  };

  const confirmed = isThumbsDown(record) ? false : read("confirmed", flagIn);
  const claim = {
    expected: read("expected", toolsIn),
    missing: read("missing", someTools),
    wrong: read("wrong", someTools),
    wrongArguments: read("wrongArguments", flagIn) || undefined,
  };
  const [said] = Object.entries(claim).find(([, value]) => value !== undefined) ?? [];
  if (said === undefined && confirmed === undefined) return undefined;
  if (said !== undefined && confirmed) {
    throw new InvalidInputError(`\`confirmed\` says that the turn was right, and \`${said}\` corrects it: clear one`);
  }

  const reference = read("reference", textIn);
  if (reference === undefined) throw new InvalidInputError("reference: it is empty, so the label names no turn");
  const signature = {
    source: read("source", sourceIn),
    id: read("id", textIn),
    at: read("at", (value) => timeOf(value, times)),
  };
  const label = confirmed
    ? readConfirmation(reference, signature, now)
    : readCorrection(reference, { ...claim, ...signature }, now);
  if (said === undefined && !confirmed) times.note("thumbsDown");
  // With no time of its own, a label that the store has seen is the same file again, and no change of mind.
  return { ...label, mayBeRetry: signature.at === undefined };
}
