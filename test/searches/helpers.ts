import { toolId } from "../../src/measure/tool.js";

const ids = (tools) => tools.map(toolId);

/** Each turn, oldest first, as the results of its searches and its calls. */
export async function story(sight) {
  const { items } = await sight.turns();
  return items
    .toReversed()
    .map((turn) => ({ found: turn.searches.map((it) => ids(it.results)), calls: ids(turn.calls) }));
}

export async function score(sight) {
  const { retrievalRecall, selectionAccuracy, outcomes } = (await sight.report()).labelled;
  return {
    recall: `${retrievalRecall.hits}/${retrievalRecall.total}`,
    selection: `${selectionAccuracy.hits}/${selectionAccuracy.total}`,
    outcomes: Object.fromEntries(Object.entries(outcomes).filter(([, count]) => count > 0)),
  };
}
