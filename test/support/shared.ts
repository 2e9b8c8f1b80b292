import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";

const SHARED = fileURLToPath(new URL("../../../shared/", import.meta.url));

export const sharedPath = (path) => `${SHARED}${path}`;

export const readJsonLines = (path) =>
  readFileSync(sharedPath(path), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A suite that reads recorded traffic or public data from ../shared, and is skipped, saying so, without it. */
export function describeWithShared(path, title, suite) {
  const present = existsSync(sharedPath(path));
  if (!present) process.stderr.write(`Skipping "${title}": ../shared/${path} is not there.\n`);
  // A skipped suite's body still runs, and would read the files.
  const standIn = () => it("needs the data", () => expect(present).toBe(true));
  describe.runIf(present)(`${title}`, () => (present ? suite : standIn)());
}
