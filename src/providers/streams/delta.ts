/** What lies between the quotes of a JSON string. The bounds here keep the matcher's stack small. */
export const TEXT = String.raw`[^"\\\0-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\0-\x1f]*){0,200}`;
export const INTEGER = String.raw`(?:0|[1-9]\d*)`;

/**
 * Nearly all of a stream is events that add a few characters. For speed, those in a row that begin alike are made into
 * one, by taking out what lies between their texts. Any that is written otherwise stays, to the same result.
 *
 * `head` and `tail` are patterns for all of an event before and after its text, without groups that capture.
 */
export function deltaJoiner(head: string, tail: string): (events: string) => string {
  const run = new RegExp(`\n\n(${head})${TEXT}${tail}(?:\n\n\\1${TEXT}${tail}){1,500}(?=\n\n)`, "g");
  const seam = new RegExp(`${tail}\n\n${head}`, "g");
  return (events) => events.replace(run, (deltas) => deltas.replace(seam, ""));
}
