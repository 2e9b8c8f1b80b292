import type { Plan } from "../../lab/eval/plan.js";
import type { Run } from "../../lab/eval/run.js";
import { type Control, NARROW_NATS, type Summary } from "../../lab/eval/summary.js";
import { RATE_TITLES, RATES } from "../../measure/tally.js";
import { OUTCOMES } from "../../measure/verdict.js";
import { excerpt } from "../../support/cut.js";
import { OUTCOME_TEXT, outcomes } from "../format-report.js";
import { fraction, number, paragraph, percent, plural, print, printable, rateCells, table } from "../text.js";

const ROWS = 8;
const QUOTE_CHARACTERS = 60;
const NOTHING = "(nothing)";

export interface Evaluation {
  plan: Plan;
  out: string;
  run: Run;
  /** Trials that have no answer yet. */
  remaining: number;
  summary: Summary;
}

/** Why a run ended early, if it did. */
export function describeStop({ stopped, ceiling = 0, lastError }: Run): string | undefined {
  return {
    done: undefined,
    calls: "the budget of calls is spent",
    tokens: `the budget of tokens cannot cover a call that may take ${number(ceiling)}`,
    refused: `the provider refused, so check the key, the model and the base URL: ${lastError}`,
    failures: `call after call failed: ${lastError}`,
    interrupted: "it was interrupted",
  }[stopped];
}

export function formatEval(evaluation: Evaluation): string {
  const { summary, plan } = evaluation;
  if (summary.requests === 0) return print([unfinished(evaluation), failures(summary), spending(evaluation)]);
  const texts = new Map(plan.requests.map(({ id, text }) => [id, text]));
  const quote = (id: string): string => printable(`${id}  ${excerpt(texts.get(id) ?? "", QUOTE_CHARACTERS)}`);
  return print([
    unfinished(evaluation),
    headline(summary),
    rates(summary),
    outcomes("Outcomes", summary.figures),
    summary.control ? control(summary.control) : [],
    pairs(summary),
    matrix(summary),
    stability(summary, quote),
    margins(evaluation, quote),
    failures(summary),
    spending(evaluation),
  ]);
}

function unfinished({ run, remaining, plan }: Evaluation): string[] {
  if (remaining === 0) return [];
  const why = describeStop(run);
  return [
    `${number(remaining)} of ${plural(plan.jobs.length, "trial")} still lack an answer${why ? `: ${why}` : ""}.`,
    "Run the command again to go on.",
  ];
}

function headline({ figures: { turnAccuracy, outcomes: counted } }: Summary): string[] {
  const [worst] = OUTCOMES.filter((each) => OUTCOME_TEXT[each][1] && counted[each] > 0).sort(
    (a, b) => counted[b] - counted[a],
  );
  const right = `${number(turnAccuracy.hits)} of ${plural(turnAccuracy.total, "trial")} went right.`;
  if (!worst) return [right];
  const [what, cure] = OUTCOME_TEXT[worst];
  return [`${right} Mend first: in ${number(counted[worst])}, ${what}.`, `${cure}`];
}

function rates({ figures, requests }: Summary): string[] {
  const { total, withCall } = figures.noToolRequests;
  return [
    `Rates over ${plural(requests, "request")}; the intervals allow for trials of one request going alike`,
    ...table("lrrl", [
      ["", "", "hits/n", "95% interval"],
      ...RATES.map((name) => [RATE_TITLES[name], ...rateCells(figures[name])]),
    ]),
    ...(total > 0
      ? [`  With no tool needed, one was called in ${number(withCall)} of ${plural(total, "trial")}.`]
      : []),
  ];
}

function control({ requests, real, control: unrelated, overlap, calledFiller }: Control): string[] {
  const points = (share: number): string => (share * 100).toFixed(1);
  const gap = `${points(overlap.value)} points (95% interval ${points(overlap.low)} to ${points(overlap.high)})`;
  const meaning =
    overlap.low > 0
      ? `Overlap costs ${gap}: the model does better among as many unrelated tools. Merge the look-alikes, or say in each description when to use it.`
      : overlap.high < 0
        ? `The control does worse, by ${gap}. Its fillers may not be unrelated: see what it called, in the results file.`
        : `No cost of overlap is shown: the difference is ${gap}. More requests would narrow that, and more trials hardly.`;
  const rest = unrelated.total - unrelated.hits - calledFiller.hits;
  const count =
    calledFiller.hits > 0
      ? `Count: in ${fraction(calledFiller)} of the control's trials an unrelated tool was called. Rewording will not cure that, and fewer tools at hand may.`
      : "Count: no unrelated tool was ever called, so their number alone drew no wrong call.";
  return [
    `Count or overlap? Paired, over ${plural(requests, "request")}`,
    ...table("lrrl", [
      ["Right among look-alikes", ...rateCells(real)],
      ["Right among unrelated tools", ...rateCells(unrelated)],
    ]),
    ...paragraph(meaning),
    ...paragraph(`${count}${rest > 0 ? ` In ${number(rest)} a needed tool was just not called.` : ""}`),
  ];
}

function pairs({ pairs: { list, mistakes, holdingHalf, holdingMost } }: Summary): string[] {
  if (mistakes === 0) return [];
  const rows = list
    .slice(0, ROWS)
    .map(({ wanted, called, count }) => [number(count), percent(count / mistakes, 0), label(wanted), label(called)]);
  return [
    `${plural(mistakes, "mistake")} in ${plural(list.length, "pair")}: half are in ${number(holdingHalf)}, and four fifths in ${number(holdingMost)}`,
    ...table("rrll", [["", "", "wanted", "called"], ...rows]),
  ];
}

function label(tool: string | null): string {
  return printable(tool ?? NOTHING);
}

function matrix({ figures: { confusion }, pairs: { list } }: Summary): string[] {
  if (list.length === 0) return [];
  const named = new Set(list.flatMap(({ wanted, called }) => [wanted ?? [], called ?? []].flat()));
  const tools = [...[...named].slice(0, ROWS), null];
  const rows = tools.map((wanted, place) => {
    const counts = Array.from({ length: tools.length + 1 }, () => 0);
    for (const { called, count } of confusion.filter((cell) => cell.wanted === wanted)) {
      const column = tools.includes(called) ? tools.indexOf(called) : tools.length;
      counts[column] = (counts[column] ?? 0) + count;
    }
    return [`${place + 1} ${label(wanted)}`, ...counts.map((count) => (count > 0 ? number(count) : "."))];
  });
  return [
    "Confusion among the worst: wanted down, called across (--json has all of it)",
    ...table(`l${"r".repeat(tools.length + 1)}`, [["", ...tools.map((_, place) => `${place + 1}`), "other"], ...rows]),
  ];
}

function stability({ stability: { requests, alwaysWrong, flips } }: Summary, quote: (id: string) => string): string[] {
  if (requests === 0) return ["Flips between trials: not measured, since no request had two."];
  return [
    `Flips between trials: ${number(flips.length)} of ${plural(requests, "request")}; wrong every time: ${number(alwaysWrong.length)}`,
    ...flips
      .slice(0, ROWS)
      .flatMap(({ request, right, trials, picks }) => [
        `  ${right}/${trials} right  ${quote(request)}`,
        `             ${picks.map(({ calls, count }) => `${count} × ${calls.join(" + ") || NOTHING}`).join(", ")}`,
      ]),
  ];
}

function margins({ summary, plan: { subject } }: Evaluation, quote: (id: string) => string): string[] {
  if (!summary.margins) {
    const why = {
      messages: "The Messages API has no log-probabilities.",
      responses: "The Responses API has none for a function call.",
      chat: subject.logprobs
        ? "The host gave no log-probabilities of a call with a runner-up among them."
        : "With a host that gives log-probabilities of calls, add --logprobs.",
      function: "The function returned no logprobs.",
    }[subject.api];
    return [`Margin to the runner-up: not available. ${why}`];
  }
  const { trials, median, narrow } = summary.margins;
  const rows = narrow
    .slice(0, ROWS)
    .map(({ nats, pick, runnerUp, request }) => [
      nats.toFixed(2),
      `${label(pick)} over ${label(runnerUp)}`,
      quote(request),
    ]);
  return [
    `Margin to the runner-up: median ${median.toFixed(2)} nats in ${plural(trials, "trial")}; ${plural(narrow.length, "right pick")} led by under ${NARROW_NATS}`,
    ...table("rll", rows),
  ];
}

function failures({ failed: { total, causes } }: Summary): string[] {
  if (total === 0) return [];
  const rows = causes.slice(0, ROWS).map(({ count, cause }) => [number(count), cause]);
  return [`${plural(total, "trial")} failed, and ${total === 1 ? "is" : "are"} in no rate`, ...table("rl", rows)];
}

function spending({ run: { spent }, out }: Evaluation): string[] {
  const tokens = `${spent.unreportedTokens > 0 ? "at most " : ""}${plural(spent.tokens, "token")}`;
  return [`This run spent ${plural(spent.calls, "call")} and ${tokens}. The results are in ${out}`];
}
