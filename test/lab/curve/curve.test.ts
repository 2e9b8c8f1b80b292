import { describe, expect, it } from "vitest";
import { sizesOf, traceCurve } from "../../../src/lab/curve/curve.js";
import { Lineups } from "../../../src/lab/curve/lineup.js";
import { drawCurve } from "../../../src/lab/curve/svg.js";
import { openRanker } from "../../../src/lab/rank/open.js";
import { request, tool } from "../kit.js";
import { rankerOf, reportOf, SETTINGS } from "../replay/bench.js";
import { rebuiltPoints } from "./rebuilt.js";

const settings = { ...SETTINGS, topK: 2, seed: 1 };
const TOPICS = ["mail", "chat", "rain", "bank", "maps", "film"];
const VERBS = ["read", "send", "list", "drop", "find"];
const tools = [
  ...TOPICS.flatMap((topic) => VERBS.map((verb) => tool(`${verb}_${topic}`, `${topic} ${topic} service`))),
  tool("clock", "time", { deferred: false }),
];
const requests = [
  ...tools.map(({ name }, place) => request(place % 3 ? name.slice(5) : name, [name], { id: name })),
  request("both", ["find_rain", ["drop_bank", "list_bank"]], { searches: [{ query: "rain" }, { query: "bank" }] }),
  request("fax", ["fax"]),
  request("hello", []),
];

/** A tool's score does not depend on the other tools, as with embeddings. */
const overlap = rankerOf((query, pool, limit) => {
  const score = ({ name }) => name.split("_").filter((word) => query.includes(word)).length;
  const matches = pool.filter(score).sort((a, b) => score(b) - score(a));
  return { results: matches.slice(0, limit) };
});

describe("the curve", () => {
  it("is what replaying each request's own catalogue gives", async () => {
    const { points } = await traceCurve(tools, requests, overlap, settings);
    expect(points).toEqual(await rebuiltPoints(tools, requests, overlap, settings, [5, 10, 20, 30]));
    expect(points[0].random.anyHit.hits).toBeGreaterThan(points[0].lookalike.anyHit.hits);
  });

  it.each(["bm25", "regex"])("is exact with %s, and ends on both lines at replay's own figures", async (kind) => {
    const ranker = await openRanker({ ranker: kind });
    const { anyHit, retrievalRecall } = await reportOf(requests, { ...settings, ranker, toolbox: { tools } });
    const { points, caveats } = await traceCurve(tools, requests, ranker, settings);
    const whole = { anyHit, retrievalRecall };
    expect(points).toEqual(await rebuiltPoints(tools, requests, ranker, settings, [5, 10, 20, 30]));
    expect([points.at(-1), caveats]).toEqual([{ size: 30, random: whole, lookalike: whole }, []]);
  });

  it("depends on the seed, and not on the order of the requests", async () => {
    const trace = async (list, seed) => (await traceCurve(tools, list, overlap, { ...settings, seed })).points;
    expect(await trace(requests.toReversed(), 1)).toEqual(await trace(requests, 1));
    expect(await trace(requests, 2)).not.toEqual(await trace(requests, 1));
  });

  it("starts where every request's expected tools fit", async () => {
    const many = request(
      "all",
      tools.slice(0, 11).map(({ name }) => name),
    );
    expect((await traceCurve(tools, [many], overlap, settings)).points.map(({ size }) => size)).toEqual([20, 30]);
    expect([sizesOf(6, 100), sizesOf(6, 3)]).toEqual([[10, 20, 50, 100], [3]]);
  });
});

describe("fillers", () => {
  const lineups = new Lineups(tools, 1);
  const firstOf = (lineup, size) => tools.filter((_, place) => lineup[place] < size).map(({ name }) => name);

  it("are the expected tools' nearest, in equal shares, whatever the query", () => {
    const { lookalike } = lineups.of(request("bank", ["read_mail", "send_rain"]));
    const topics = firstOf(lookalike, 8).map((name) => name.slice(5));
    expect(topics).toEqual([...Array(4).fill("mail"), ...Array(4).fill("rain")]);
  });

  it("are drawn evenly", () => {
    const draws = Array.from({ length: 3000 }, (_, id) => lineups.of(request(`${id}`, ["read_mail"])).random);
    const shares = tools.map((_, place) => draws.filter((lineup) => lineup[place] < 11).length / draws.length);
    expect(shares[0]).toBe(1);
    for (const share of shares.slice(1)) expect(Math.abs(share - 1 / 3)).toBeLessThan(0.03);
  });
});

describe("the picture", () => {
  const caption = { ranker: "bm25", topK: 2, catalogue: "tools.json" };

  it("describes its points in words, and keeps users' text as text", async () => {
    const curve = await traceCurve(tools, requests, overlap, settings);
    const svg = drawCurve(curve, { ...caption, ranker: '<script>"&\u0001\ud800' });
    expect(svg).toContain("&lt;script&gt;&quot;&amp;\ufffd\ufffd on tools.json");
    const first = (100 * curve.points[0].random.retrievalRecall.value).toFixed(1);
    expect(svg).toMatch(new RegExp(`<desc[^>]*>Random fillers: ${first}% at 5, `));
    expect(svg.match(/<polygon/g)).toHaveLength(2);
    expect(svg).not.toMatch(/href|url\(|NaN/);
  });

  it("says what is assumed of a user's module", async () => {
    const capped = rankerOf((_, pool) => ({ results: pool.slice(0, 3) }));
    const svg = drawCurve(await traceCurve(tools, requests, capped, settings), caption);
    expect(svg).toMatch(/<text[^>]*>This assumes that the module.*<text[^>]*>No search returned more than 3 tools/);
  });

  it("draws a catalogue too small for a line as one point", async () => {
    const curve = await traceCurve(tools.slice(0, 2), requests.slice(0, 2), overlap, settings);
    expect(drawCurve(curve, caption)).toContain('<circle cx="354"');
  });

  it("is refused where there is nothing to find", async () => {
    const curve = await traceCurve(tools, [request("hello", [])], overlap, settings);
    expect(() => drawCurve(curve, caption)).toThrow("no curve to draw");
  });
});
