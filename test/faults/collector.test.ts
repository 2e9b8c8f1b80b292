import { describe, expect, it } from "vitest";
import { sample } from "../support/sight.js";
import { STORES, tempFolder } from "../support/stores.js";
import { collectorOn, newFleet, until } from "./fleet.js";

const HOUR = 3_600_000;

async function setUp(create, ...more) {
  const [store, fleet] = [await create(), await newFleet()];
  const collector = await collectorOn(store);
  const agents = [{}, { spool: tempFolder() }].map((options, index) =>
    fleet.add({ store: collector.url, labels: true, ...options, ...more[index] }),
  );
  await fleet.start();
  return { store, fleet, collector, agents };
}

describe.each(STORES)("with a collector on $name, nothing is lost and every model call succeeds", ({ create }) => {
  it("when it is killed: just after an answer, and with a batch under way", async () => {
    const { store, fleet, collector } = await setUp(create);
    for (const when of ["answered", "under way"]) {
      await fleet.progress();
      await new Promise((killed) => {
        collector.gate.script = async ({ body, response, forward }) => {
          if (!body.includes('"exchanges"')) return false;
          const answer = forward().then(async (reply) => [reply.status, await reply.text()]);
          await (when === "answered" ? answer : Promise.race([answer, new Promise((go) => setTimeout(go, 5))]));
          killed(collector.kill());
          const [status, text] = await answer;
          return response.writeHead(status).end(text);
        };
      });
      const before = await fleet.terms();
      await until(async () => (await fleet.terms()).spooled > before.spooled);
      await fleet.calls(10);
      await collector.start();
    }
    await fleet.progress();
    const end = await fleet.balance(store);
    expect([end.dropped, end.errors > 0]).toEqual([0, true]);
  });

  it("when replies are lost or repeated, requests arrive twice, and a gateway turns some away", async () => {
    const { store, fleet, collector } = await setUp(create);
    const answered = new Map();
    const FAULTS = [
      ({ response, forward }) => forward().then(() => response.destroy()),
      ({ response, forward }) => forward().then(() => response.writeHead(504).end()),
      ({ forward }) => forward().then(() => false),
      // Nothing reaches the collector, and the sender hears an earlier request's answer.
      ({ response, path }) => response.end(answered.get(path)),
      ({ response, forward }) => forward().then(() => response.writeHead(200).end('{"stored":')),
      ...[400, 401, 403, 404, 429, 502].map(
        (status) =>
          ({ response }) =>
            response.writeHead(status).end("<p>No</p>"),
      ),
    ];
    const seen = { batches: 0, revisions: 0 };
    collector.gate.script = async (request) => {
      const { body, path, response, forward } = request;
      const kind = body.includes('"exchanges"') ? "batches" : body.includes('"label"') && "revisions";
      if (!kind) return false;
      const number = seen[kind]++;
      if (number % 2 === 1 && answered.has(path)) return FAULTS[((number - 1) / 2) % FAULTS.length](request);
      const reply = await forward();
      const text = await reply.text();
      if (reply.ok) answered.set(path, text);
      return response.writeHead(reply.status).end(text);
    };
    await until(() => Math.min(seen.batches, seen.revisions) > 4 * FAULTS.length);
    const end = await fleet.balance(store);
    expect([end.dropped, end.duplicate > 0, end.labels > 0]).toEqual([0, true, true]);
    expect(sample(await collector.process.metrics(), "toolsight_exchanges_total")).toBe(end.offered);
  });

  it("when one agent's clock is a day ahead and another's a day behind, and each says so", async () => {
    const { store, fleet, agents } = await setUp(create, { clockAhead: 24 * HOUR }, { clockAhead: -24 * HOUR });
    await fleet.progress();
    for (const agent of agents) await until(async () => (await agent.told()).labelled.length > 0);
    const end = await fleet.balance(store);
    expect(end).toMatchObject({ dropped: 0 });
    expect(end.warnings.filter((warning) => warning.includes("clock"))).toEqual([
      expect.stringMatching(/clock is 86\d{3} s ahead of the collector's/),
      expect.stringMatching(/clock is 86\d{3} s behind the collector's/),
    ]);
    for (const agent of agents) {
      expect(sample(await agent.metrics(), "toolsight_clock_skew_seconds") / 86_400).toBeCloseTo(1, 2);
    }
  });
});
