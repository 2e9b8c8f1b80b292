import { AsyncLocalStorage } from "node:async_hooks";
import { context, ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { describe, expect, it, onTestFinished } from "vitest";
import { formatReport } from "../../src/cli/format-report.js";
import { newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { BM25, deferred, message, newId, play, search, turn, use } from "../support/traffic.js";

const DAY = 86_400_000;
const [GITHUB, JIRA, SLACK] = ["mcp__github__create_issue", "mcp__jira__create_issue", "mcp__slack__post_message"];
const tools = [BM25, ...[GITHUB, JIRA, SLACK].map((name) => deferred(name))];

/** The search returns only the Jira tool, and the model calls it. */
const jiraTurn = (sight) => turn(sight, { tools, searches: [[JIRA]], calls: [JIRA] });
const outcomes = async (sight) =>
  Object.fromEntries(Object.entries((await sight.report()).labelled.outcomes).filter(([, count]) => count));

function inTrace(traceId, work) {
  const storage = new AsyncLocalStorage();
  context.setGlobalContextManager({
    active: () => storage.getStore() ?? ROOT_CONTEXT,
    with: (active, run) => storage.run(active, run),
    disable: () => storage.disable(),
  });
  onTestFinished(() => context.disable());
  return context.with(trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId: "00f067aa0ba902b7", traceFlags: 1 }), work);
}

describe.each(STORES)("on $name", ({ create }) => {
  const open = async (options = {}) => newSight({ store: await create(), ...options });

  describe("a label finds its turn", () => {
    it("by any of its response ids", async () => {
      const sight = await open();
      const first = await jiraTurn(sight);
      const [, last] = (await sight.turns()).items[0].responseIds;

      expect(await sight.correct(last, { expected: [GITHUB] })).toEqual({
        id: expect.any(String),
        status: "joined",
        turn: first.id,
      });
      expect((await sight.turns()).items[0]).toMatchObject({
        outcome: "not_retrieved",
        label: { expected: [GITHUB], source: "user" },
      });
    });

    it("by a tool call's id", async () => {
      const sight = await open();
      const reply = await jiraTurn(sight);
      expect(await sight.confirm(reply.content.at(-1).id)).toMatchObject({ status: "joined", turn: reply.id });
      expect(await outcomes(sight)).toEqual({ correct: 1 });
    });

    it("by the app's key", async () => {
      const sight = await open();
      const reply = await sight.context({ key: "ticket/7 ü" }, () => jiraTurn(sight));
      expect(await sight.correct("ticket/7 ü", { expected: [] })).toMatchObject({ status: "joined", turn: reply.id });
      expect(await outcomes(sight)).toEqual({ needless_call: 1 });
    });

    it("by the trace id, passing over a call without tools in the same trace", async () => {
      const sight = await open();
      const traceId = "4bf92f3577b34da6a3ce929d0e0e4736";
      const reply = await inTrace(traceId, async () => {
        await turn(sight, { tools: [], text: "Give this chat a title." });
        return jiraTurn(sight);
      });
      expect(await sight.correct(traceId, { expected: [GITHUB] })).toMatchObject({ status: "joined", turn: reply.id });
    });

    it("when it comes first, on a replica that then stops, and is counted and listed until then", async () => {
      const store = await create();
      const reply = message([...search([JIRA]), use(JIRA)]);
      const replica = newSight({ store });
      const { id, status } = await replica.correct(reply.id, { expected: [GITHUB] });
      expect(status).toBe("pending");
      expect((await replica.report()).labels).toEqual({
        pending: 1,
        ambiguous: 0,
        unjoined: [{ id, reference: reply.id, status }],
      });
      expect(sample(await replica.metrics(), "toolsight_unjoined_labels", { status })).toBe(1);
      await replica.close();

      const agent = newSight({ store });
      await play(agent, { tools, messages: [{ role: "user", content: "File a bug." }] }, reply);
      expect(await outcomes(agent)).toEqual({ not_retrieved: 1 });
      expect((await agent.report()).labels).toEqual({ pending: 0, ambiguous: 0, unjoined: [] });
    });

    it("days later and after a restart, and counts at the turn's time", async () => {
      const store = await create();
      const then = Date.now() - 5 * DAY;
      const before = newSight({ store, now: () => then });
      const reply = await jiraTurn(before);
      await before.close();

      const after = newSight({ store });
      expect((await after.correct(reply.id, { expected: [GITHUB] })).status).toBe("joined");
      expect((await after.report({ from: then, to: then + 1 })).labelled.retrievalRecall).toMatchObject({
        hits: 0,
        total: 1,
      });
      expect((await after.report({ from: then + 1 })).labelled.turns).toBe(0);
    });

    it("and stays with it when the key is used again later", async () => {
      const sight = await open();
      const first = await sight.context({ key: "k" }, () => jiraTurn(sight));
      await sight.correct("k", { expected: [GITHUB] });
      await sight.context({ key: "k" }, () => jiraTurn(sight));
      expect(await sight.correct("k", { expected: [GITHUB] })).toMatchObject({ status: "joined", turn: first.id });

      const labelled = (await sight.turns()).items.filter(({ label }) => label);
      expect(labelled.map(({ id }) => id)).toEqual([first.id]);
    });

    it("or names the turns that its reference may mean, and scores none", async () => {
      const sight = await open();
      const replies = await sight.context({ key: "k" }, async () => [await jiraTurn(sight), await jiraTurn(sight)]);
      const receipt = await sight.correct("k", { expected: [GITHUB] });

      expect(receipt).toMatchObject({ status: "ambiguous", candidates: replies.map(({ id }) => id) });
      expect(await outcomes(sight)).toEqual({});
      expect((await sight.report()).labels).toMatchObject({ ambiguous: 1, unjoined: [{ id: receipt.id }] });
    });
  });

  describe("a label that is repeated, changed or withdrawn", () => {
    it("has one effect and then none; no counter falls, and the gauges follow", async () => {
      const sight = await open();
      const { id: reference } = await jiraTurn(sight);
      const counters = new Map();
      const recall = async () => {
        const text = await sight.metrics();
        for (const [, series, value] of text.matchAll(/^(toolsight_\w+_total\S*) (\S+)$/gm)) {
          expect(Number(value)).toBeGreaterThanOrEqual(counters.get(series) ?? 0);
          counters.set(series, Number(value));
        }
        return sample(text, "toolsight_retrieval_recall_ratio", { basis: "labelled", window: "1h" });
      };

      await sight.correct(reference, { id: "feedback-1", expected: [GITHUB] });
      await sight.correct(reference, { id: "feedback-1", expected: [GITHUB] });
      expect([await outcomes(sight), await recall()]).toEqual([{ not_retrieved: 1 }, 0]);
      await sight.correct(reference, { id: "feedback-1", expected: [JIRA] });
      expect([await outcomes(sight), await recall()]).toEqual([{ correct: 1 }, 1]);
      await sight.correct(reference, { id: "feedback-1", expected: [GITHUB] });
      expect([await outcomes(sight), await recall()]).toEqual([{ not_retrieved: 1 }, 0]);
      expect(await sight.withdraw("feedback-1")).toEqual({ id: "feedback-1", status: "withdrawn" });
      expect([await outcomes(sight), await recall()]).toEqual([{}, undefined]);

      const text = await sight.metrics();
      expect(sample(text, "toolsight_outcomes_total", { basis: "labelled", outcome: "not_retrieved" })).toBe(1);
    });

    it("is one label when sent twice with no id, and can be sent again after its withdrawal", async () => {
      const sight = await open();
      const { id: reference } = await jiraTurn(sight);
      const untouched = await sight.report();
      const first = await sight.correct(reference, { expected: [GITHUB] });
      expect(await sight.correct(reference, { expected: [GITHUB] })).toEqual(first);

      await sight.withdraw(first.id);
      expect(await sight.report()).toEqual(untouched);
      await sight.correct(reference, { expected: [GITHUB] });
      expect(await outcomes(sight)).toEqual({ not_retrieved: 1 });
    });

    it("leaves the label before it standing", async () => {
      const sight = await open();
      const { id: reference } = await jiraTurn(sight);
      await sight.correct(reference, { expected: [GITHUB] });
      const { id } = await sight.confirm(reference);
      expect(await outcomes(sight)).toEqual({ correct: 1 });
      await sight.withdraw(id);
      expect(await outcomes(sight)).toEqual({ not_retrieved: 1 });
    });

    it("stays withdrawn when a retry arrives late, or when the withdrawal overtook it", async () => {
      const sight = await open();
      const { id: reference } = await jiraTurn(sight);
      await sight.correct(reference, { id: "late", expected: [GITHUB] });
      await sight.withdraw("late");
      expect(await sight.withdraw("overtaken")).toEqual({ id: "overtaken", status: "pending" });

      expect(await sight.correct(reference, { id: "late", expected: [GITHUB] })).toMatchObject({ withdrawn: true });
      expect(await sight.correct(reference, { id: "overtaken", expected: [] })).toMatchObject({ withdrawn: true });
      expect(await outcomes(sight)).toEqual({});
      await sight.correct(reference, { id: "late", expected: [GITHUB], at: Date.now() + 1000 });
      expect(await outcomes(sight)).toEqual({ not_retrieved: 1 });
    });

    it("can be withdrawn though its sender's clock ran ahead", async () => {
      const sight = await open();
      const { id } = await sight.correct((await jiraTurn(sight)).id, { expected: [GITHUB], at: Date.now() + DAY });
      await sight.withdraw(id);
      expect(await outcomes(sight)).toEqual({});
    });

    it("moves when its id is given to another turn", async () => {
      const sight = await open();
      const [first, second] = [await jiraTurn(sight), await jiraTurn(sight)];
      await sight.correct(first.id, { id: "one", expected: [GITHUB] });
      await sight.correct(second.id, { id: "one", expected: [GITHUB] });
      expect((await sight.turns({ outcome: "not_retrieved" })).items.map(({ id }) => id)).toEqual([second.id]);
    });
  });

  describe("a tool's name", () => {
    it.each(["post_message", "slack.post_message", "Post_Message", "mcp__slack__post_mesage"])(
      "%s is resolved",
      async (name) => {
        const sight = await open();
        const receipt = await sight.correct((await jiraTurn(sight)).id, { expected: [name] });
        expect(receipt).toMatchObject({ status: "joined", resolved: { [name]: SLACK } });
        expect((await sight.report()).labelled.by.tool.map((row) => row.name)).toEqual([SLACK]);
      },
    );

    it("that fits two tools is answered with both, and no miss is scored", async () => {
      const sight = await open();
      const receipt = await sight.correct((await jiraTurn(sight)).id, { expected: ["create_issue"] });
      const { labelled, assumed, labels } = await sight.report();

      expect(receipt).toMatchObject({ status: "ambiguous", candidates: [GITHUB, JIRA] });
      expect([labelled.retrievalRecall.total, assumed.retrievalRecall.total, labels.ambiguous]).toEqual([0, 0, 1]);
      expect((await sight.turns()).items[0].label.candidates).toEqual([GITHUB, JIRA]);
    });

    it("may be given as a turn gives it", async () => {
      const sight = await open();
      const { id } = await jiraTurn(sight);
      await sight.correct(id, { expected: (await sight.turns()).items[0].calls });
      expect(await outcomes(sight)).toEqual({ correct: 1 });
    });

    it("that fits none is pointed out", async () => {
      const sight = await open();
      const receipt = await sight.correct((await jiraTurn(sight)).id, { expected: ["book_flight"] });
      expect(receipt).toMatchObject({ status: "joined", notInCatalogue: ["book_flight"] });
      expect(await outcomes(sight)).toEqual({ not_in_catalogue: 1 });
    });

    it.each(["__proto__", "a\u0000b\tc", "'); drop table toolsight_turns; --", "\ud800", "長".repeat(1000)])(
      "stays text, however odd (%#)",
      async (name) => {
        const sight = await open({ agent: name });
        await sight.context({ key: name }, () => jiraTurn(sight));
        expect((await sight.correct(name, { id: name, expected: [name] })).status).toBe("joined");
        expect((await sight.report({ agent: name })).labelled.outcomes.not_in_catalogue).toBe(1);
      },
    );
  });

  it("reads a correction as it was when it was given", async () => {
    const sight = await open();
    const correction = { expected: [GITHUB] };
    const stored = sight.correct((await jiraTurn(sight)).id, correction);
    correction.expected[0] = JIRA;
    await stored;
    expect(await outcomes(sight)).toEqual({ not_retrieved: 1 });
  });

  it("says when a label's turn enters no rate", async () => {
    const sight = await open();
    const { id } = await turn(sight, { tools, calls: [JIRA], tool_choice: { type: "tool", name: JIRA } });
    expect(await sight.confirm(id)).toMatchObject({ status: "joined", unscored: "forced" });
  });

  it("stores every one of a burst of labels", async () => {
    const sight = await open();
    await Promise.all(Array.from({ length: 300 }, (_, index) => sight.confirm(`msg_${index}`)));
    expect((await sight.report()).labels.pending).toBe(300);
  });

  it("accepts a bare thumbs-down, which enters turn accuracy alone and can be listed for review", async () => {
    const sight = await open();
    const reply = await jiraTurn(sight);
    await jiraTurn(sight);
    expect((await sight.correct(reply.id)).status).toBe("joined");

    const { labelled } = await sight.report();
    expect([labelled.turnAccuracy.total, labelled.retrievalRecall.total, labelled.selectionAccuracy.total]).toEqual([
      1, 0, 0,
    ]);
    // It says nothing of what was needed, so assumed recall is still 100% by construction.
    expect(sample(await sight.metrics(), "toolsight_retrieval_recall_ratio")).toBeUndefined();
    expect((await sight.turns({ outcome: "unexplained" })).items.map(({ id }) => id)).toEqual([reply.id]);
  });

  it("shows assumed recall and accuracy as not measured, never as healthy, until there is a label", async () => {
    const sight = await open();
    const reply = await jiraTurn(sight);
    const gauge = async (name) =>
      sample(await sight.metrics(), `toolsight_${name}_ratio`, { basis: "assumed", window: "1h" });

    expect((await sight.report()).measured).toBe(false);
    expect(formatReport(await sight.report())).toMatch(/Selection accuracy.*not measured yet/);
    expect([await gauge("retrieval_recall"), await gauge("selection_accuracy")]).toEqual([undefined, undefined]);
    expect(await gauge("first_search_recall")).toBe(1);
    await sight.confirm(reply.id);
    expect(await gauge("selection_accuracy")).toBe(1);
  });

  it("leaves today's gauges alone when a reviewer labels 50 of last week's failures", async () => {
    let now = Date.now() - 6 * DAY;
    const sight = await open({ now: () => now });
    const old = [];
    for (let count = 0; count < 50; count++) old.push(await jiraTurn(sight));
    now = Date.now();
    await sight.confirm((await jiraTurn(sight)).id);
    for (const { id } of old) await sight.correct(id, { expected: [GITHUB], source: "reviewer" });

    const text = await sight.metrics();
    const recall = (window) => sample(text, "toolsight_retrieval_recall_ratio", { basis: "labelled", window });
    expect([recall("1h"), recall("1d"), recall("7d")]).toEqual([1, 1, 1 / 51]);
  });
});

describe("an invalid label", () => {
  it.each([
    [{ expected: "send_mail" }, /expected: .*array/],
    [{ expected: [""] }, /expected\.0: /],
    [{ expected: [[]] }, /expected\.0: /],
    [{ expected: [7] }, /expected\.0: expected a tool's name/],
    [{ expected: Array(101).fill("a") }, /expected: .*100/],
    [{ expected: ["a"], missing: ["b"] }, /cannot go with `missing` or `wrong`/],
    [{ expectd: ["a"] }, /"expectd"/],
    [{ source: "boss" }, /source: .*"reviewer"/],
    [{ at: "yesterday" }, /at: .*ISO 8601/],
    [{ at: new Date(Number.NaN) }, /at: /],
    [{ at: 1_790_000_000 }, /at: .*epoch milliseconds/],
    [{ at: 9e15 }, /at: .*2200/],
    [null, /invalid correction/],
  ])("is rejected with its cause, and nothing is stored: %j", async (correction, cause) => {
    const sight = newSight();
    await expect(sight.correct(newId("msg"), correction)).rejects.toThrow(cause);
    expect((await sight.report()).labels.pending).toBe(0);
  });

  it.each([undefined, "", 7, { id: "msg_1" }])("is rejected for the reference %j", async (reference) => {
    await expect(newSight().confirm(reference)).rejects.toThrow(/invalid reference/);
  });

  it("is rejected once toolsight is closed, while one sent just before is stored", async () => {
    const store = await STORES[0].create();
    const sight = newSight({ store });
    const [receipt] = await Promise.all([sight.confirm("msg_1"), sight.close()]);

    await expect(sight.confirm("msg_2")).rejects.toThrow(/closed/);
    expect((await newSight({ store }).report()).labels.unjoined).toMatchObject([{ id: receipt.id }]);
  });
});
