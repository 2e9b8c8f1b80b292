import { describe, expect, it } from "vitest";
import { formatReport } from "../../src/cli/format-report.js";
import { STORES } from "../support/stores.js";
import { ask, sightWith } from "./simulated.js";

const RIGHT = { expected: ["mail_send"] };
const NOTES = { expected: ["notes_add"] };

/** Labels a turn that called mail_send. */
async function compare(sight, review, guess, source = "judge") {
  const id = await ask(sight, "mail_send");
  await sight.correct(id, { ...guess, source });
  return sight.correct(id, { ...review, source: "reviewer" });
}

it.each([
  [RIGHT, RIGHT, "whenRight", 1],
  [RIGHT, { expected: [["mail_send", "notes_add"]] }, "whenRight", 1],
  [{ wrongArguments: true }, RIGHT, "whenRight", 1],
  [RIGHT, NOTES, "whenRight", 0],
  [NOTES, RIGHT, "whenWrong", 0],
  [NOTES, NOTES, "whenWrong", 1],
  [NOTES, { wrong: ["mail_send"], missing: [["calendar_create", "notes_add"]] }, "whenWrong", 1],
  [NOTES, { expected: ["calendar_create"] }, "whenWrong", 0],
  [NOTES, { expected: [] }, "whenWrong", 0],
  [NOTES, { missing: ["notes_add"] }, "whenWrong", 0],
  [{ expected: [] }, { expected: [] }, "whenWrong", 1],
  [{}, NOTES, "whenWrong", 1],
])("a review of %j and a guess of %j count under %s as %i", async (review, guess, side, hits) => {
  const sight = await sightWith(0);
  await compare(sight, review, guess);
  const rate = { hits, total: 1 };
  expect((await sight.report()).agreement.judge).toMatchObject({ overall: rate, [side]: rate });
});

describe.each(STORES)("on $name", ({ create }) => {
  it("a judge that always says right is shown up, sources stay apart, and a withdrawn review is gone", async () => {
    const sight = await sightWith(0, { store: await create() });
    expect(formatReport(await sight.report())).not.toContain("against reviewers");
    for (let index = 0; index < 9; index++) await compare(sight, RIGHT, RIGHT);
    await compare(sight, NOTES, RIGHT);
    await compare(sight, NOTES, NOTES, "inferred");
    await sight.withdraw((await compare(sight, NOTES, NOTES)).id);

    const report = await sight.report();
    expect(report.agreement).toMatchObject({
      judge: {
        overall: { value: 0.9 },
        whenRight: { hits: 9, total: 9, low: expect.closeTo(0.701, 3) },
        whenWrong: { hits: 0, total: 1 },
      },
      inferred: { overall: { hits: 1, total: 1 }, whenRight: { total: 0, value: null } },
    });
    expect(formatReport(report)).toMatch(/judge +turns found right +100.0% +9\/9 .*\n +turns found wrong +0.0% +0\/1/);
  });
});
