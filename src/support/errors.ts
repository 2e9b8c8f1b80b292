/** The caller's input is at fault, and sending it again will not help. */
export class InvalidInputError extends Error {
  override name = "InvalidInputError";
}

/** By name, because the error may come from another copy of this package. */
export function isInvalidInput(error: unknown): boolean {
  return error instanceof Error && error.name === "InvalidInputError";
}

/** A collector, or a gateway before it, turns us away whatever we send. */
export function isDenied(error: unknown): boolean {
  return error instanceof Error && "status" in error && [401, 403, 404, 407, 421].includes(Number(error.status));
}

export function messageOf(error: unknown): string {
  // A refused connection to a name with several addresses has no message of its own.
  if (error instanceof AggregateError && error.message === "") return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
