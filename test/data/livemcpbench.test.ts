import { expect, it } from "vitest";
import { describeWithShared, readJsonLines } from "../support/shared.js";
import { newSight } from "../support/sight.js";
import { conversation, DONE, deferred, references, result, tool, use } from "../support/traffic.js";
import { printIfAsked } from "./print.js";

/** One model call for each step of the run, and one to close. Token usage was not recorded. */
async function replay(sight, tools, { query, model, steps }) {
  const chat = conversation(sight, { tools, model });
  const uses = steps.map((step) => (step.type === "search" ? use("route", { query: step.query }) : use(step.name)));
  const reply = await chat.say(query, [uses[0] ?? DONE], { usage: {} });
  for (const [index, step] of steps.entries()) {
    const content = step.type === "search" ? references(step.returned) : "ok";
    await chat.answer([result(uses[index], content)], [uses[index + 1] ?? DONE], { usage: {} });
  }
  return reply.id;
}

describeWithShared("data/livemcpbench", "the recorded runs of LiveMCPBench", () => {
  it("retrieve an expected tool in 47 of 65 tasks, and call one in 44 of those", async () => {
    const sight = newSight({ agent: "livemcpbench", searchTools: ["route"] });
    // The runs keep no arguments, so none can be required.
    const catalogue = readJsonLines("data/livemcpbench/catalogue.jsonl").map(({ name, description, input_schema }) =>
      deferred(name, { description, input_schema: { ...input_schema, required: [] } }),
    );
    const tools = [tool("route"), ...catalogue];
    const runs = readJsonLines("data/livemcpbench/picks.jsonl");
    const ids: string[] = [];
    for (const run of runs) ids.push(await replay(sight, tools, run));
    for (const [index, run] of runs.entries()) await sight.correct(ids[index], { expected: [run.expected] });

    const report = await sight.report();
    printIfAsked("LiveMCPBench", report);
    expect(report).toMatchObject({
      turns: 65,
      labelled: { retrievalRecall: { hits: 47, total: 65 }, selectionAccuracy: { hits: 44, total: 47 } },
      signals: { searches: 181, calls: 342, partialTurns: 0 },
      catalogues: [{ deferred: 527, changes: 0 }],
    });
    expect(sight.warnings).toEqual([]);
  });
});
