import { describe, expect, it } from "vitest";
import { formatReport } from "../../src/cli/format-report.js";
import { percent } from "../../src/cli/text.js";
import { newSight } from "../support/sight.js";
import { BM25, deferred, play, turn } from "../support/traffic.js";

const tools = [BM25, deferred("send"), deferred("draft")];

/** Each turn is what the search found and a label for it; the model always calls `send`. */
async function printed(turns) {
  const sight = newSight();
  for (const [found, label] of turns) {
    const { id } = await turn(sight, { tools, searches: [found], calls: ["send"] });
    if (label) await sight.correct(id, label);
  }
  return formatReport(await sight.report());
}

const MISSED = [["send"], { expected: ["draft"] }];
const PASSED_OVER = [["draft", "send"], { expected: ["draft"] }];

describe("the printed report", () => {
  it.each([
    [[MISSED, MISSED, PASSED_OVER], "Mend first: the catalogue."],
    [[MISSED, PASSED_OVER, PASSED_OVER], "Mend first: the prompt and model."],
    [[[["send"], { expected: ["send"] }]], "Mend first: nothing. Every labelled turn was correct."],
    [[[["send"], {}]], "Mend first: not known yet."],
    [[[["send"]]], "Mend first: not measured yet."],
  ])("ends with what to mend first (%#)", async (turns, last) => {
    expect((await printed(turns)).split("\n").at(-1)).toBe(last);
  });

  it("gives each rate its basis, n and interval, and names the tool to start with", async () => {
    const text = await printed([MISSED, MISSED, PASSED_OVER, [["send"]]]);
    expect(text).toMatch(/labelled +hits\/n +95% interval +assumed +hits\/n +95% interval/);
    expect(text).toMatch(/Retrieval recall +33\.3% +1\/3 +6\.1% to 79\.2% +50\.0% +2\/4 +15\.0% to 85\.0%/);
    expect(text.replaceAll("\n", " ")).toContain("Start with draft: 2 such turns, most often losing to send.");
  });

  it("says why there may be no turns", async () => {
    const sight = newSight();
    expect(formatReport(await sight.report())).toMatch(/await sight\.close\(\)/);
    await play(sight, { messages: [] }, {}, { status: 401 });
    expect(formatReport(await sight.report())).toBe("No turns: every model call failed (1 http_401).");
  });

  it("never rounds a rate to perfection or to nothing", () => {
    expect([0, 0.00001, 0.99999, 1].map((share) => percent(share))).toEqual(["0.0%", "0.1%", "99.9%", "100.0%"]);
  });
});
