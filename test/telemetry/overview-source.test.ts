import { afterEach, expect, it, vi } from "vitest";
import { OverviewSource } from "../../src/telemetry/overview-source.js";

afterEach(() => vi.restoreAllMocks());

/** Each overview has one turn more than the last, over two agents. */
function scraper(turns) {
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  const load = vi.fn(async () => ({ agents: [1, turns++ - 1].map((count) => ({ windows: [{ turns: count }] })) }));
  const source = new OverviewSource(async () => {}, load);
  const scrape = async (afterSeconds) => {
    clock.mockReturnValue(performance.now() + afterSeconds * 1000);
    const overview = await source.get();
    await new Promise(setImmediate);
    return overview && overview.agents[1].windows[0].turns + 1;
  };
  return { scrape, load };
}

it("gives a quiet store's figures as they are now", async () => {
  const { scrape } = scraper(100);
  expect([await scrape(0), await scrape(15), await scrape(15)]).toEqual([100, 101, 102]);
});

it("gives a busy store's figures of the scrape before, unless that was long ago", async () => {
  const { scrape } = scraper(10_000);
  const given = [await scrape(0), await scrape(15), await scrape(60), await scrape(71)];
  expect(given).toEqual([10_000, 10_000, 10_001, 10_003]);
});

it("gives none of a busy store that has failed since", async () => {
  const { scrape, load } = scraper(10_000);
  await scrape(0);
  load.mockRejectedValue(new Error("down"));
  expect([await scrape(15), await scrape(15)]).toEqual([10_000, undefined]);
});
