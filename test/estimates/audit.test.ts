import { describe, expect, it } from "vitest";
import { formatReport } from "../../src/cli/format-report.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { BM25, deferred, message, play, search, tool, use } from "../support/traffic.js";

const HOUR = 3_600_000;
const START = Date.UTC(2026, 2, 2, 9, 1);
const REQUEST = {
  model: "m",
  tools: [BM25, deferred("send"), deferred("draft")],
  messages: [{ role: "user", content: "Mail it." }],
};

/** Every turn needs `send`. A miss finds and calls `draft`. */
function world(options = {}) {
  const clock = { now: START };
  const sight = newSight({ now: () => clock.now, ...options });
  const add = async (count, { miss = false, request = REQUEST, ...context } = {}) => {
    const name = miss ? "draft" : "send";
    const replies = Array.from({ length: count }, () => message([...search([name]), use(name)]));
    for (const reply of replies) await sight.context(context, () => play(sight, request, reply));
    return replies.map(({ id }) => id);
  };
  const label = (ids, source = "user") =>
    Promise.all(ids.map((id) => sight.correct(id.id ?? id, { expected: ["send"], source })));
  const recall = async (query?) => (await sight.report(query)).estimated?.retrievalRecall;
  return { sight, clock, add, label, recall, review: (turns) => label(turns, "reviewer") };
}

describe.each(STORES)("an audit on $name", ({ create }) => {
  it("counts known labels in full and weighs the draws, in any range and after a rebuild", async () => {
    const store = await create();
    const { sight, clock, add, label, review, recall } = world({ store });
    await label(await add(10, { miss: true }));
    await add(40);
    const drawn = await sight.audit(8);
    expect(drawn.map(({ label }) => label)).toEqual(Array(8).fill(undefined));
    expect(await sight.report()).toMatchObject({ estimated: null, audit: { known: 10, drawn: 8, answered: 0 } });

    await review(drawn);
    clock.now += HOUR;
    await label(await add(5, { miss: true }));
    const report = await sight.report();
    expect(report.estimated).toMatchObject({
      turns: 50,
      retrievalRecall: { hits: 40, total: 50, value: 0.8, sample: 18 },
      outcomes: { correct: 40, not_retrieved: 10 },
      lookalikeRankedFirst: { pairs: [{ wanted: "send", got: "draft", count: 10 }] },
      by: { tool: [{ name: "send", retrievalRecall: { value: 0.8 } }] },
    });
    expect(await recall({ from: START - 1, to: START + 1 })).toEqual(report.estimated.retrievalRecall);
    expect(await recall({ from: START + 1 })).toBeUndefined();

    const again = new SqlStore(store);
    await again.rebuild();
    await again.close();
    expect(await sight.report()).toEqual(report);
  });

  it("never gives two processes the same turn", async () => {
    const store = await create();
    const [one, other] = [world({ store }), world({ store })];
    await one.add(30);
    await one.sight.flush();
    other.clock.now += 1;
    const draws = await Promise.all([one.sight.audit(12), other.sight.audit(12)]);
    expect(new Set(draws.flat().map(({ id }) => id)).size).toBe(24);
  });
});

describe("an audit", () => {
  it("keeps each turn's stratum and weight when labels come later, even backdated", async () => {
    const { sight, add, review, recall } = world();
    const misses = await add(20, { miss: true });
    await add(20);
    await review(await sight.audit(15));
    const before = await recall();
    for (const id of misses) await sight.correct(id, { expected: ["send"], at: START - HOUR });
    expect(await recall()).toEqual(before);

    // The corrected turns that a second audit comes upon are drawn too, or it would hold no miss.
    await review(await sight.audit(100));
    expect(await recall()).toMatchObject({ hits: 20, total: 40, sample: 40 });
  });

  it("follows a known label that is changed, and allows for one that is withdrawn", async () => {
    const { sight, add, label, review, recall } = world();
    const misses = await add(4, { miss: true });
    const receipts = await label(misses);
    await add(16);
    await review(await sight.audit(16));
    await sight.confirm(misses[0], { source: "reviewer" });
    const changed = await recall();
    expect(changed).toMatchObject({ hits: 17, total: 20 });
    await sight.withdraw(receipts[1].id);
    const withdrawn = await recall();
    expect(withdrawn).toMatchObject({ hits: 17, total: 19, low: changed.low });
    expect(withdrawn.high).toBeGreaterThan(changed.high);
  });

  it("is widened by draws with no answer, and a guess or a thumbs-down is none", async () => {
    const { sight, add, label, review, recall } = world();
    await add(60);
    const [guessed, disliked, ...rest] = await sight.audit(20);
    await review(rest.slice(8));
    await label([guessed], "judge");
    await sight.correct(disliked.id);
    expect((await sight.report()).audit).toMatchObject({ drawn: 20, answered: 10 });
    expect(await recall()).toMatchObject({ value: 1, total: 60, sample: 10, high: 1 });
    expect((await recall()).low).toBeLessThan(0.5);
    await review([guessed, disliked, ...rest]);
    expect((await recall()).low).toBeGreaterThan(0.8);
  });

  it("gives no estimate from the few draws that users happened to correct", async () => {
    const { sight, add, label, recall } = world();
    await add(20, { miss: true });
    await label((await sight.audit(10)).slice(0, 2));
    expect(await recall()).toBeUndefined();
  });

  it("takes answers with no source for reviews where they are most of an audit, whatever follows", async () => {
    const { sight, add, label, review, recall } = world();
    await add(20);
    await label(await sight.audit(20));
    await add(20, { miss: true });
    const later = await sight.audit(20);
    expect(await recall()).toMatchObject({ value: 1, sample: 20 });
    await review(later.slice(0, 1));
    expect((await recall()).value).toBeCloseTo(20 / 21);
  });

  it("forecasts no reviews for a rate that no answer bears on", async () => {
    const { sight, add, review } = world();
    await add(30, { request: { ...REQUEST, tools: [BM25, tool("send")] } });
    await review(await sight.audit(20));
    const { estimated, audit } = await sight.report({ precision: 0.25 });
    expect(estimated.retrievalRecall.value).toBeNull();
    expect(audit.reviewsNeeded).toMatchObject({ retrievalRecall: null, selectionAccuracy: 0 });
  });

  it("draws thumbs-downs and guesses, and no probe, forced turn or turn outside its frame", async () => {
    const { sight, clock, add, label } = world();
    await add(2, { agent: "a" });
    clock.now += HOUR;
    const wanted = await add(3, { agent: "a" });
    await sight.correct(wanted[0]);
    await label([wanted[1]], "judge");
    await add(2, { agent: "b" });
    await add(2, { agent: "a", probe: true });
    await add(2, { agent: "a", request: { ...REQUEST, tool_choice: { type: "tool", name: "send" } } });
    const drawn = await sight.audit(50, { agent: "a", from: START + HOUR });
    expect(drawn.map(({ id }) => id).sort()).toEqual(wanted.sort());
    expect(await sight.audit(50, { agent: "nobody" })).toEqual([]);
  });

  it("of turns that all have labels is the labelled rate", async () => {
    const { sight, add, label, recall } = world();
    await label([...(await add(3)), ...(await add(1, { miss: true }))]);
    expect(await sight.audit(5)).toEqual([]);
    expect(await recall()).toMatchObject({ hits: 3, total: 4 });
  });

  it("weighs old and new traffic each by its own chance, also turns that were stored late", async () => {
    const { sight, clock, add, review, recall } = world();
    await add(20);
    clock.now += HOUR;
    await review(await sight.audit(20));
    await add(60, { miss: true });
    await review(await sight.audit(6));
    expect(await recall()).toMatchObject({ hits: 20, total: 80, sample: 26 });

    clock.now = START;
    await add(20);
    clock.now += 2 * HOUR;
    await review(await sight.audit(100));
    expect(await recall()).toMatchObject({ hits: 40, total: 100 });
  });

  it("doubts a few draws of new traffic, however well the old is known, and asks for reviews of the new", async () => {
    const { sight, clock, add, review } = world();
    await add(100);
    await review(await sight.audit(100));
    clock.now += HOUR;
    await add(100);
    await review(await sight.audit(4));
    const { estimated, audit } = await sight.report();
    // Four hits in four leave room for 51% in the new half.
    expect(estimated.retrievalRecall.low).toBeLessThan(0.72);
    expect(audit.reviewsNeeded.retrievalRecall).toBeGreaterThan(0);
    expect(audit.reviewsNeeded.retrievalRecall).toBeLessThanOrEqual(96);
  });

  it.each([
    [[0], /count: Too small/],
    [[2.5], /count: .*int/],
    [[10_001], /count: Too big/],
    [[5, { probes: true }], /Unrecognized key: "probes"/],
  ])("refuses %j", async (given, cause) => {
    await expect(newSight().audit(...given)).rejects.toThrow(cause);
  });

  it("shows in the metrics and the printed report, with the reviews that more precision takes", async () => {
    const { sight, add, label, review } = world();
    await label(await add(10, { miss: true }));
    await add(90);
    expect(formatReport(await sight.report())).toContain("Estimated: nothing yet");
    await review(await sight.audit(10));
    const report = await sight.report({ precision: 0.1 });
    const needed = report.audit.reviewsNeeded.retrievalRecall;
    expect(formatReport(report)).toMatch(
      new RegExp(`Retrieval recall +90.0% +20 +[\\d.]+% to 9[\\d.]+% +${needed}\\n`),
    );
    expect(needed).toBeGreaterThan(10);

    const text = await sight.metrics();
    expect(sample(text, "toolsight_retrieval_recall_ratio", { window: "1d", basis: "estimated" })).toBe(0.9);
    expect(sample(text, "toolsight_audit_sample", { window: "1d", rate: "retrieval_recall" })).toBe(20);
    expect(sample(text, "toolsight_audit_turns", { window: "1h", state: "answered" })).toBe(10);
  });

  it("raises the evidence of a drop that no user reported, once today's draws are answered", async () => {
    const { sight, clock, add, review } = world();
    const evidence = async () => {
      clock.now += 60_000;
      const text = await sight.metrics();
      const check = "retrieval_recall";
      return [
        sample(text, "toolsight_change_evidence_ratio", { check }) >= 1,
        sample(text, "toolsight_change_info", { check, basis: "estimated" }),
      ];
    };
    await add(50);
    await review(await sight.audit(50));
    clock.now += 48 * HOUR;
    const misses = await add(25, { miss: true });
    await add(25);
    const drawn = await sight.audit(50);
    await review(misses);
    expect((await evidence())[0]).toBe(false);
    await review(drawn);
    expect(await evidence()).toEqual([true, 1]);
  });
});
