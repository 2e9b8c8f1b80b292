import { readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { assembleParts } from "../../src/api/create.ts";
import { Transcript } from "../../src/providers/claude-code/transcript.ts";
import { Memory } from "../../src/providers/memory.ts";

export const linesOf = (path) =>
  readFileSync(path, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** A toolsight that keeps text, with `load(...files)` to read transcripts, each a list of lines, into its store. */
export function importingSight() {
  const warnings = [];
  const { sight, store } = assembleParts({
    store: ":memory:",
    captureText: true,
    onWarning: (it) => warnings.push(it),
  });
  onTestFinished(() => sight.close());
  const memory = new Memory({ searchTools: [], keep: (text) => text() });
  const load = async (...files) => {
    await sight.ready();
    for (const lines of files) {
      const transcript = new Transcript(memory, { agent: "default" });
      const read = [...lines.flatMap((line) => transcript.add(line)), ...transcript.end()];
      const catalogues = [...new Set(read.flatMap(({ lists }) => lists))];
      await store.ingest({ exchanges: read.map(({ exchange }) => JSON.stringify(exchange)), catalogues });
    }
  };
  return Object.assign(sight, { load, warnings });
}

export async function turnsOf(sight) {
  await sight.flush();
  return (await sight.turns({ limit: 100 })).items.toReversed();
}

const short = ({ name }) => name.replace(/^mcp__\w+?__/, "");

/** Each turn as its text, its searches with their results, and its calls. */
export const outline = (turns) =>
  turns.map(({ text, searches, calls }) => [
    text,
    ...searches.map(({ query, results }) => `${query} → ${results.map(short).join()}`),
    ...calls.map(short),
  ]);

/** The outcome of the turn with this text, once it is said to have needed these tools. */
export async function outcomeIf(sight, text, expected) {
  const find = async () => (await turnsOf(sight)).find((turn) => turn.text === text);
  await sight.correct((await find()).id, { expected });
  return (await find()).outcome;
}
