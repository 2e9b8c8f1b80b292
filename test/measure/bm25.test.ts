import { describe, expect, it } from "vitest";
import { Bm25, searchableText, tokenize } from "../../src/measure/bm25.js";

const indexOf = (texts) => new Bm25<string>(texts, (text) => text);
const ranked = (texts, query, limit?) =>
  indexOf(texts)
    .search(query, limit)
    .map(({ item }) => item);

describe("BM25", () => {
  it("scores by the Okapi formula", () => {
    const [match] = indexOf(["hello there good man", "it is quite windy in london", "how is the weather today"]).search(
      "windy london",
    );
    // Two words, each once in one of three texts, which has six words where the mean is five.
    expect(match.score).toBeCloseTo((2 * Math.log(2.5 / 1.5) * 2.5) / (1 + 1.5 * (0.25 + (0.75 * 6) / 5)), 12);
  });

  it("gives a word that most texts have a quarter of the mean idf", () => {
    const matches = indexOf(["x a", "x b", "x c", "d e"]).search("x");
    const idf = Math.log(3.5 / 1.5);
    expect(matches.map(({ score }) => score)).toEqual(Array(3).fill(expect.closeTo((0.25 * (5 * idf - idf)) / 6, 12)));
  });

  it("puts rare words and short texts first, keeps ties in order, and drops what does not match", () => {
    const texts = ["send a long note", "send mail", "send fax", "post card", "b", "c", "d", "e"];
    expect(ranked(texts, "send card")).toEqual(["post card", "send mail", "send fax", "send a long note"]);
    expect(ranked(texts, "send card", 1)).toEqual(["post card"]);
    expect(ranked(texts, "sending")).toEqual([]);
    expect(ranked([], "send")).toEqual([]);
  });

  it("counts a repeated query word each time", () => {
    expect(ranked(["a", "b", "c"], "a b b")).toEqual(["b", "a"]);
  });

  it("reads a tool's name, description and top-level arguments", () => {
    const properties = { to: { description: "Who", properties: { nested: {} } }, cc: { type: "string" } };
    const text = searchableText({ name: "mail__sendNow", description: "Sends v2.", input_schema: { properties } });
    expect(tokenize(text)).toEqual(["mail", "sendnow", "sends", "v2", "to", "who", "cc"]);
  });
});
