import { expect, it } from "vitest";
import { describeWithShared } from "../support/shared.js";
import { dialogues, halfOf, independent, labelsOf, written } from "./evaluation.js";

/** Runs every variant, and prints the figures of docs/inference.md. Without it, only the hardest variants run. */
const FULL = process.env.TOOLSIGHT_TEST_FIGURES !== undefined;
const TIMEOUT = 900_000;
const variants = (hardest, ...others) => (FULL ? [hardest, ...others] : [hardest]);

/** The share of each half that gets a label which expects the second tool alone. */
async function sharesOf(title, cases) {
  const labels = await labelsOf(cases);
  const halves = ["tuning", "held out"].map((half) => {
    const fired = cases.flatMap(({ id, second }, index) =>
      halfOf(id) === half ? [labels[index]?.expected.join() === second] : [],
    );
    return { half, hits: fired.filter(Boolean).length, total: fired.length };
  });
  const figures = halves.map(({ half, hits, total }) => `${half} ${hits}/${total}`);
  if (FULL) process.stdout.write(`${title}: ${figures.join(", ")}\n`);
  return halves.map(({ hits, total }) => hits / total);
}

it.each(variants(false, true))(
  "finds 70 in 100 plain redirections (arguments: %s)",
  { timeout: TIMEOUT },
  async (repeat) => {
    const shares = await sharesOf(`redirections, arguments ${repeat}`, written(repeat).redirections);
    expect(Math.min(...shares)).toBeGreaterThanOrEqual(0.7);
  },
);

it.each(variants(true, false))(
  "passes over 95 in 100 hard negatives (arguments: %s)",
  { timeout: TIMEOUT },
  async (repeat) => {
    const shares = await sharesOf(`hard negatives, arguments ${repeat}`, written(repeat).negatives);
    expect(Math.max(...shares)).toBeLessThanOrEqual(0.05);
  },
);

it("holds on another author's phrasing", { timeout: TIMEOUT }, async () => {
  const fired = async (sign) => (await labelsOf(independent(sign))).filter(Boolean).length;
  const [found, mistaken] = [await fired("+"), await fired("-")];
  if (FULL) process.stdout.write(`independent: ${found}/60 redirections, ${mistaken}/40 negatives\n`);
  expect(found).toBeGreaterThanOrEqual(54);
  expect(mistaken).toBeLessThanOrEqual(2);
});

describeWithShared("data/follow-ups", "on human dialogues", () => {
  const hardest = { choice: "best", repeat: true, replies: false };
  const others = [
    { choice: "best", repeat: false, replies: false },
    { choice: "best", repeat: true, replies: true },
    { choice: "random", repeat: true, replies: false },
    { choice: "random", repeat: false, replies: false },
  ];

  it.each(variants(hardest, ...others))(
    "fires on at most 2 in 100 other follow-ups: %j",
    { timeout: TIMEOUT },
    async (variant) => {
      const rows = dialogues("follow-ups", variant).filter(({ label }) => /not_correction|user_revises/.test(label));
      expect(Math.max(...(await sharesOf(JSON.stringify(variant), rows)))).toBeLessThanOrEqual(0.02);
    },
  );

  it("finds some of the few real corrections", { timeout: TIMEOUT }, async () => {
    const rows = dialogues("follow-ups", hardest).filter(({ label }) => label === "wrong_tool");
    expect(Math.max(...(await sharesOf("wrong_tool", rows)))).toBeGreaterThan(0);
  });

  it.runIf(FULL)("fires on at most 2% of ordinary traffic", { timeout: TIMEOUT }, async () => {
    expect(Math.max(...(await sharesOf("unlabelled", dialogues("unlabelled", hardest))))).toBeLessThanOrEqual(0.02);
  });
});
