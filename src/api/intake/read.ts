import type * as z from "zod";
import { InvalidInputError } from "../../support/errors.js";
import { check } from "../input.js";

/** It stops at the first fault, or a body of a million faults would take seconds to refuse. */
export function read<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  return check(schema, value, what, { abortEarly: true });
}

export function textOf(value: unknown, what: string): string {
  try {
    return JSON.stringify(value);
  } catch {
    throw new InvalidInputError(`invalid ${what}: it is nested too deeply`);
  }
}
