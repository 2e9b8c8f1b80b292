import fc from "fast-check";
import { expect, it } from "vitest";
import { GRAINS } from "../../src/store/rollups.js";
import { spansOf } from "../../src/store/spans.js";
import { Vocabulary } from "../../src/store/vocabulary.js";

const SEEDED = { seed: 1, numRuns: 300 };

it("a body comes back as it was, whatever its tools are called", () => {
  const piece = fc.constantFrom(
    "send_mail",
    "nsend_mail",
    "mail",
    "__",
    "\n",
    "\\",
    '"',
    "\u0001",
    "é",
    "😀",
    "17000001",
  );
  const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
  const property = fc.property(fc.array(text), fc.array(text), text, (names, texts, id) => {
    // So many that some codes have a first digit, and some the sign as a digit.
    const many = Array.from({ length: 200 }, (_, index) => `tool_${index}`);
    const vocabulary = new Vocabulary({ id: "catalogue", tools: [...names, ...many].map((name) => ({ name })) });
    const json = JSON.stringify([id, 17_000_001, texts, names, many]);
    const short = vocabulary.shorten(json, [id, "17000001"]);
    expect(short).not.toContain("tool_");
    expect(vocabulary.restore(short, [id, "17000001"])).toBe(json);
  });
  fc.assert(property, SEEDED);
});

it("the spans of a range count each of its moments once, and no other", () => {
  const minutes = fc.integer({ min: 0, max: 4 * 1440 }).map((minute) => minute * 60_000);
  const property = fc.property(minutes, minutes, fc.constantFrom(2, 3), (from, to, depth) => {
    const spans = spansOf(from, to, GRAINS.slice(0, depth));
    for (const at of [from, to, ...spans.flatMap((span) => [span.from, span.to])].flatMap((edge) => [edge - 1, edge])) {
      const times = spans.reduce((sum, span) => sum + (span.from <= at && at < span.to ? (span.sign ?? 1) : 0), 0);
      expect(times).toBe(Number(from <= at && at < to));
    }
    expect(spans.filter(({ grain, ...span }) => grain && (span.from % grain || span.to % grain))).toEqual([]);
  });
  fc.assert(property, SEEDED);
});
