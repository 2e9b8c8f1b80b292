/** What lies between the quotes of a JSON string. The bounds here keep the matcher's stack small. */
export const TEXT = String.raw`[^"\\\0-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\0-\x1f]*){0,200}`;
export const INTEGER = String.raw`(?:0|[1-9]\d*)`;

/** Marks a part of a pattern that may be spelt in several ways, but in one way throughout a run of events. */
type Same = (pattern: string) => string;

/**
 * Nearly all of a stream is events that add a few characters. For speed, those in a row that begin alike are made into
 * one, by taking out what lies between their texts. Any that is written otherwise stays, to the same result.
 *
 * `head` and `tail` are patterns for all of an event before and after its text, without groups that capture. Outside
 * `same`, a head is plain text, which is matched several times as quickly as a reference to a group.
 */
export function deltaJoiner(head: (same: Same) => string, tail: string): (events: string) => string {
  let groups = 0;
  const first = head((pattern) => `(${pattern})`);
  const again = head(() => `(?:\\${++groups})`);
  const run = new RegExp(`\n\n${first}${TEXT}${tail}(?:\n\n${again}${TEXT}${tail}){1,500}(?=\n\n)`, "g");
  const seam = new RegExp(`${tail}\n\n${head((pattern) => `(?:${pattern})`)}`, "g");
  return (events) => events.replace(run, (deltas) => deltas.replace(seam, ""));
}
