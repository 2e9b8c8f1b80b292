import { expect, it } from "vitest";
import { describeWithShared, readJsonLines } from "../support/shared.js";
import { newSight } from "../support/sight.js";
import { conversation, DONE, tool, use } from "../support/traffic.js";
import { printIfAsked } from "./print.js";

const CASES = { multiple_function: 149, parallel_multiple_function: 143, relevance: 177 };

/** The rows whose set of picks is the expected set, in the order of `CASES`. */
const CORRECT = {
  "claude-3-5-sonnet-20240620-FC": [144, 84, 143],
  "claude-3-opus-20240229-FC": [145, 81, 148],
  "claude-3-haiku-20240307-FC": [148, 6, 37],
  "gpt-4o-2024-08-06-FC": [140, 138, 155],
  "gpt-4o-mini-2024-07-18-FC": [142, 139, 139],
  "gpt-4-turbo-2024-04-09-FC": [144, 136, 151],
  "gpt-3.5-turbo-0125-FC": [143, 129, 4],
  "mistral-large-2407-FC-Auto": [143, 139, 82],
  "open-mistral-nemo-2407-FC-Auto": [145, 141, 45],
};

/** Only the first response was recorded, without its arguments or token usage. */
function replay(sight, { category, model, query, offered, picked }) {
  const chat = conversation(sight, { model, tools: offered.map((name) => tool(name)) });
  const blocks = picked.length > 0 ? picked.map((name) => use(name)) : [DONE];
  return sight.context({ agent: category }, () => chat.say(query, blocks, { usage: {} }));
}

describeWithShared("data/bfcl-picks", "the recorded picks of BFCL", () => {
  it("give each model its number of correct turns in each category", async () => {
    const sight = newSight();
    const rows = readJsonLines("data/bfcl-picks/picks.jsonl");
    const ids: string[] = [];
    for (const row of rows) ids.push((await replay(sight, row)).id);
    for (const [index, { expected }] of rows.entries()) await sight.correct(ids[index], { expected });

    const report = await sight.report();
    printIfAsked("BFCL", report);
    for (const [column, [agent, total]] of Object.entries(CASES).entries()) {
      const { by } = (await sight.report({ agent })).labelled;
      const scored = by.model.map(({ name, turnAccuracy }) => [name, `${turnAccuracy.hits}/${turnAccuracy.total}`]);
      const published = Object.entries(CORRECT).map(([name, hits]) => [name, `${hits[column]}/${total}`]);
      expect(Object.fromEntries(scored)).toEqual(Object.fromEntries(published));
    }
    expect(report).toMatchObject({
      turns: 4221,
      signals: { callsToUnknownTools: 34 },
      labelled: { retrievalRecall: { value: null }, noToolRequests: { total: 1593 } },
    });
    expect(sight.warnings).toEqual([]);
  });
});
