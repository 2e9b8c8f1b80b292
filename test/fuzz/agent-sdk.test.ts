import fc from "fast-check";
import { describe, expect } from "vitest";
import { collector } from "../collector/helpers.js";
import { newSight } from "../support/sight.js";
import { readEverything } from "./afterwards.js";
import { renumbered } from "./calls.js";
import { edits, mutated } from "./mutate.js";
import { jsonOf, wordsIn } from "./odd.js";
import { fuzz } from "./rounds.js";
import { SESSION } from "./sessions.js";

const WORDS = wordsIn("providers/claude-code");
const OPTIONS = { model: "m", resume: "before", tools: ["ToolSearch"], mcpServers: { cal: {} }, env: {} };
const revived = (value, changes) => JSON.parse(jsonOf(mutated(value, changes)));

describe("mutated messages of the Agent SDK", () => {
  fuzz("reach the app as the same objects, and are taken by a collector", async (tryCases) => {
    const { url, sight: shown } = await collector();
    const sight = newSight({ captureText: true, store: url });
    await tryCases(fc.tuple(edits(WORDS, 12), edits(WORDS, 2)), 80, async ([changes, optionChanges]) => {
      const messages = revived(renumbered(SESSION), changes);
      const query = sight.wrap(async function* () {
        yield* messages;
      });
      const seen = [];
      for await (const message of query({ prompt: "Book it", options: revived(OPTIONS, optionChanges) })) {
        seen.push(message);
      }
      expect(messages.map((message, index) => message === seen[index])).toEqual(seen.map(() => true));
      await sight.flush();
      expect(sight.warnings).toEqual([]);
    });
    expect((await readEverything(shown)).report.turns).toBeGreaterThan(80);
  });
});
