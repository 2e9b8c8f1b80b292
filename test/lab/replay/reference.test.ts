import { expect, it } from "vitest";
import { openRanker } from "../../../src/lab/rank/open.js";
import { recallOf } from "../../../src/lab/replay/recall.js";
import { replay } from "../../../src/lab/replay/run.js";
import { rankedFirst } from "../../../src/lab/replay/summary.js";
import { describeWithShared } from "../../support/shared.js";
import { publicSet } from "../kit.js";
import { counts, reportOf, SETTINGS } from "./bench.js";

describeWithShared("data", "replay against the reference BM25 values", () => {
  it.each([
    ["combined", 1871, 812, 1096],
    ["seal-tools", 1416, 1299, 1396],
    ["stabletoolbench", 548, 339, 437],
    ["bfcl-picks", 292, 223, 275],
    // 699 where zero scores are ranked too.
    ["bfcl-live", 936, 423, 698],
    ["livemcpbench", 65, 18, 34],
    ["metatool", 14_743, 3906, 6435],
  ])("%s", async (set, total, first, topFive) => {
    const { toolbox, requests } = await publicSet(set);
    // Verdicts alone, since a whole report of the large sets is slow.
    const replayed = await replay(toolbox.tools, requests, await openRanker({}), SETTINGS);
    expect(counts(recallOf(replayed.map(({ verdict }) => verdict)).anyHit)).toEqual([topFive, total]);
    expect(counts(rankedFirst(replayed))).toEqual([first, total]);
    const noTool = replayed.filter(({ request }) => request.needs.length === 0);
    const offered = noTool.filter(({ rankings }) => rankings.some(({ results }) => results.length > 0));
    expect([offered.length, noTool.length]).toEqual({ combined: [356, 356], metatool: [355, 356] }[set] ?? [0, 0]);
  });

  it("reports the same, and ranks first what a k of 1 finds", async () => {
    const { toolbox, requests } = await publicSet("livemcpbench");
    const [five, one] = [await reportOf(requests, { toolbox }), await reportOf(requests, { toolbox, topK: 1 })];
    expect([five.anyHit.hits, five.rankedFirst.hits, one.anyHit.hits]).toEqual([34, 18, 18]);
  });
});
