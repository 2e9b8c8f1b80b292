import { writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { traceCurve } from "../../../src/lab/curve/curve.js";
import { drawCurve } from "../../../src/lab/curve/svg.js";
import { openRanker } from "../../../src/lab/rank/open.js";
import { describeWithShared } from "../../support/shared.js";
import { publicSet } from "../kit.js";
import { reportOf, SETTINGS, shown } from "../replay/bench.js";
import { rebuiltPoints } from "./rebuilt.js";

// Makes the pictures and the curve's figures in docs/replay.md.

const settings = { ...SETTINGS, seed: 1 };
const timeout = 3_600_000;

function print(title, points) {
  const cells = ({ retrievalRecall, anyHit }) => `recall ${shown(retrievalRecall)}, any hit ${shown(anyHit)}`;
  const lines = points.map((it) => `${it.size}: random ${cells(it.random)}; look-alike ${cells(it.lookalike)}`);
  console.log([title, ...lines].join("\n"));
}

describeWithShared("data", "the curve on combined", () => {
  it.each(["bm25", "embeddings"])("with %s", { timeout }, async (kind) => {
    const { toolbox, requests } = await publicSet("combined");
    const ranker = await openRanker({ ranker: kind });
    const { anyHit, retrievalRecall } = await reportOf(requests, { toolbox, ranker });
    const [start, cpu] = [performance.now(), process.cpuUsage()];
    const curve = await traceCurve(toolbox.tools, requests, ranker, settings);
    const seconds = [(performance.now() - start) / 1e3, process.cpuUsage(cpu).user / 1e6].map(Math.round);
    await ranker.close();

    print(`${ranker.name}: ${seconds[0]} s, of which ${seconds[1]} s of CPU`, curve.points);
    const whole = { anyHit, retrievalRecall };
    expect(curve.points.at(-1)).toEqual({ size: 14_051, random: whole, lookalike: whole });
    const svg = drawCurve(curve, { ranker: ranker.name, topK: settings.topK, catalogue: "combined" });
    writeFileSync(new URL(`../../../docs/images/curve-${kind}.svg`, import.meta.url), svg);
  });

  it("is with BM25 what indexing each catalogue anew gives", { timeout }, async () => {
    const { toolbox, requests } = await publicSet("combined");
    const sample = requests.filter(({ needs }, place) => needs.length > 0 && place % 20 === 0);
    const ranker = await openRanker({});
    const { points } = await traceCurve(toolbox.tools, sample, ranker, settings);
    const sizes = points.map(({ size }) => size).filter((size) => size <= 2000);
    expect(points.slice(0, sizes.length)).toEqual(await rebuiltPoints(toolbox.tools, sample, ranker, settings, sizes));
  });
});
