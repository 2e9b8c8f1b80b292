import type { Exchange, Step } from "../../measure/exchange.js";

/** Without what only `captureText` keeps. Returns the very same object if it has none of that. */
export function withoutText(exchange: Exchange): Exchange {
  const { text, results, reported, steps } = exchange;
  if (text === undefined && ![...results, ...(reported ?? []), ...steps].some(hasText)) return exchange;
  return {
    ...exchange,
    text: undefined,
    results: results.map(bare),
    reported: reported?.map(bare),
    steps: steps.map(bare),
  };
}

function hasText(step: Step): boolean {
  const holder: { query?: string; arguments?: string } = (step.type === "result" ? step.search : step) ?? {};
  return (holder.query ?? holder.arguments) !== undefined;
}

function bare<S extends Step>(step: S): S {
  const none = { query: undefined, arguments: undefined };
  if (step.type !== "result") return { ...step, ...none };
  return step.search ? { ...step, search: { ...step.search, ...none } } : step;
}
