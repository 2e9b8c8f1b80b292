import { MANY_TOOLS } from "../../../measure/catalogue.js";
import { sum } from "../../../measure/collections.js";
import { number, plural } from "../../../support/numbers.js";
import type { Context, Remark } from "../rule.js";

export function allDeferred({ deferral, search, tools }: Context): Remark[] {
  if (deferral !== "all" || tools.length === 0) return [];
  const seen = `every tool is deferred (${number(tools.length)})`;
  const keep = "Keep the three to five most used tools at hand: with --store, lint names them.";
  if (search)
    return [{ severity: "note", tools: [], evidence: `${seen}, so every task starts with a search`, fix: keep }];
  return [
    {
      severity: "warning",
      tools: [],
      evidence: `${seen} and no search tool is listed, so as it stands none can be reached`,
      fix: `Send a search tool that is not deferred. ${keep}`,
    },
  ];
}

export function noneDeferred({ deferral, tools }: Context): Remark[] {
  if (deferral !== "none" || tools.length < MANY_TOOLS) return [];
  const tokens = sum(tools.map((tool) => tool.tokens));
  return [
    {
      severity: "warning",
      tools: [],
      evidence: `${plural(tools.length, "tool")} and none deferred: about ${number(tokens)} tokens in every request`,
      fix: "Mark all but the most used with defer_loading, and add the provider's tool search.",
    },
  ];
}
