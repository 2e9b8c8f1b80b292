import { expect, it } from "vitest";
import { groupsOf } from "../../../src/measure/suggest/groups.js";
import { describeWithShared } from "../../support/shared.js";
import { publicSet } from "../kit.js";
import { hitRate, learn, shuffled } from "./world.js";

const SEEDS = [1, 2, 3, 4, 5];
const LONG = 1_800_000;
const percent = (share) => (100 * share).toFixed(1);

async function measure(title, tools, given, others, settings = {}) {
  const { mended, heldOut } = await learn(given, { tools, ...settings });
  const [before, after] = [await hitRate(tools, others), await hitRate(mended, others)];
  const { value, low, high } = heldOut.anyHit.change;
  const clear = heldOut.losers.filter(({ beyondNoise }) => beyondNoise).length;
  console.log(
    `${title}: ${given.length} given, ${others.length} others, ${percent(before)}% -> ${percent(after)}%; ` +
      `reported ${percent(value)} (${percent(low)} to ${percent(high)}), ${heldOut.losers.length} losers, ${clear} beyond noise`,
  );
  return { before, after };
}

describeWithShared("data/metatool", "the figures in docs/suggest.md", () => {
  it("MetaTool, from 1,000 random requests", { timeout: LONG }, async () => {
    const { tools, requests } = await publicSet("metatool");
    for (const seed of SEEDS) {
      const all = shuffled(requests, seed);
      const { after } = await measure(`seed ${seed}`, tools, all.slice(0, 1000), all.slice(1000));
      expect(after).toBeGreaterThanOrEqual(0.675);
      if (seed <= 2) await measure("  no fillers", tools, all.slice(0, 1000), all.slice(1000), { fillers: false });
    }
  });

  it("MetaTool, from requests that leave tools out", { timeout: LONG }, async () => {
    const { tools, requests } = await publicSet("metatool");
    const toolsOf = ({ needs }) => needs.flat().map(({ name }) => name);
    const first = requests.slice(0, 1000);
    const title = `the first, for ${new Set(first.flatMap(toolsOf)).size} tools`;
    const skewed = await measure(title, tools, first, requests.slice(1000));
    expect(skewed.after).toBeGreaterThan(skewed.before);

    const needed = requests.flatMap(toolsOf);
    const counts = tools.map(({ id }) => ({ id, count: needed.filter((name) => name === id).length }));
    const rarest = new Set(
      counts
        .sort((a, b) => a.count - b.count)
        .slice(0, 50)
        .map(({ id }) => id),
    );
    const isRare = (request) => toolsOf(request).some((name) => rarest.has(name));
    const given = new Set(
      shuffled(requests, 1)
        .filter((request) => !isRare(request))
        .slice(0, 1000),
    );
    const others = requests.filter((request) => !given.has(request));
    expect((await measure("none for the 50 rarest", tools, [...given], others)).after).toBeGreaterThanOrEqual(0.65);
    await measure("  on those 50 alone", tools, [...given], others.filter(isRare));
  });

  it.each(["bfcl-live", "stabletoolbench", "seal-tools"])(
    "%s, from half of the requests",
    { timeout: LONG },
    async (name) => {
      const { tools, requests } = await publicSet(name);
      const groups = groupsOf(requests.map(({ text }) => text));
      for (const seed of SEEDS.slice(0, 2)) {
        const leaders = shuffled(
          [...new Set(groups)].map((id) => ({ id })),
          seed,
        );
        const half = new Set(leaders.slice(0, leaders.length / 2).map(({ id }) => id));
        const [given, others] = [true, false].map((side) => requests.filter((_, at) => half.has(groups[at]) === side));
        const { before, after } = await measure(`${name}, seed ${seed}`, tools, given, others);
        expect(after).toBeGreaterThan(before - 0.01);
      }
    },
  );

  it("combined, timed", { timeout: LONG }, async () => {
    const { tools, requests } = await publicSet("combined");
    const [start, cpu] = [performance.now(), process.cpuUsage()];
    const { heldOut, additions } = await learn(requests, { tools });
    const { user, system } = process.cpuUsage(cpu);
    const { before, after, change } = heldOut.anyHit;
    console.log(
      `combined: ${additions.length} tools get words, ${percent(before.value)}% -> ${percent(after.value)}% held out ` +
        `(${percent(change.low)} to ${percent(change.high)}), ${heldOut.losers.length} losers, ` +
        `${((performance.now() - start) / 1000).toFixed(1)} s, ${((user + system) / 1e6).toFixed(1)} s of CPU`,
    );
    expect(heldOut.verdict).not.toBe("harms");
  });
});
