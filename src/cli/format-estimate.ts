import type { Report } from "../measure/report.js";
import { RATE_TITLES, RATES } from "../measure/tally.js";
import { interval, number, paragraph, percent, plural, table } from "./text.js";

export function estimate({ estimated, audit }: Report): string[] {
  const { known, drawn, answered, precision, reviewsNeeded } = audit;
  const points = `±${Number((100 * precision).toFixed(1))} points`;
  if (!estimated) {
    const waiting = `${plural(drawn - answered, "drawn turn")} to review`;
    return [
      drawn > answered
        ? `Estimated: nothing yet, with ${waiting}.`
        : "Estimated: nothing yet. It takes a random sample, reviewed.",
      ...paragraph(
        "Review one at /ui/review on the page, which toolsight serve serves, or draw it with sight.audit().",
      ),
    ];
  }
  const rows = RATES.map((name) => {
    const { value, sample = 0 } = estimated[name];
    if (value === null) return [RATE_TITLES[name], "no data"];
    const needed = reviewsNeeded[name];
    return [
      RATE_TITLES[name],
      percent(value),
      number(sample),
      interval(estimated[name]),
      needed === null ? "too few turns" : number(needed),
    ];
  });
  const open = drawn > answered ? ` The intervals allow for any answer to the other ${number(drawn - answered)}.` : "";
  return [
    "Estimated from audits",
    ...table("lrrlr", [["", "estimated", "n", "95% interval", `more reviews for ${points}`], ...rows]),
    ...paragraph(
      `The best estimate of the truth, for about ${plural(estimated.turns, "turn")}: ${number(known)} with a known label, ` +
        `and ${number(answered)} of ${number(drawn)} drawn at random from the rest.${open}`,
    ),
  ];
}
