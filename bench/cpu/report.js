import { milliseconds, number, percent, table, yesNo } from "../support/markdown.js";
import { PEERS } from "./peers.js";
import { WORKS } from "./works.js";

/** Adds each limit and whether it was reached. Where a peer that sets a limit did not run, that stays `undefined`. */
export function judged(result) {
  const { title, must, aim, beatsPeers } = WORKS[result.name];
  const { toolsight } = result.variants;
  const against = (limit, rivals) => {
    if (!toolsight) return { limit };
    const costs = beatsPeers ? rivals.map((rival) => result.variants[rival]?.addedMs) : [];
    const cheaper = rivals.filter((_, index) => costs[index] <= toolsight.addedMs);
    if (toolsight.added > limit || cheaper.length > 0) return { limit, reached: false, cheaper };
    return { limit, reached: costs.includes(undefined) ? undefined : true };
  };
  return { ...result, title, must: against(must, ["sdk"]), aim: against(aim, Object.keys(PEERS)) };
}

const spread = (variant) =>
  variant ? `${percent(variant.added)} (${variant.quartiles.map(percent).join(" to ")})` : "not run";

function verdict({ limit, reached, cheaper = [] }, alsoBelow) {
  const behind = cheaper.length > 0 ? ` (costs more than ${cheaper.map((name) => PEERS[name].title).join("; ")})` : "";
  const said = reached === undefined ? "not all run" : yesNo(reached);
  return `${number(limit * 100)}%${alsoBelow ? `, and below ${alsoBelow}` : ""}: ${said}${behind}`;
}

export function cpuTable(results) {
  const rows = results.map(({ name, title, variants: { bare, control, toolsight }, must, aim }) => [
    title,
    milliseconds(bare.ms),
    toolsight ? milliseconds(toolsight.addedMs) : "not run",
    spread(toolsight),
    toolsight ? percent(toolsight.mean) : "not run",
    toolsight ? percent(toolsight.warmingUp) : "not run",
    spread(control),
    verdict(must, WORKS[name].beatsPeers && "the SDK's tracing"),
    verdict(aim, WORKS[name].beatsPeers && "every peer"),
  ]);
  const added = ["added", "median (quartiles)", "mean", "mean while warming up"];
  return table(["work", "bare call", ...added, "control", "must", "aim"], rows);
}

/** What each wrapper adds, and what it exported, for the works that the peers ran. */
export function peerTables(all) {
  const peers = Object.keys(PEERS).filter((name) => all.some(({ variants }) => variants[name]));
  const results = all.filter(({ variants }) => peers.some((name) => variants[name]));
  if (results.length === 0) return [];
  const titles = results.map(({ title }) => title);
  const rows = (ours, cell) =>
    [...(results[0].variants.toolsight ? ["toolsight"] : []), ...peers].map((name) => [
      PEERS[name]?.title ?? name,
      ...results.map(({ variants }) => (name in PEERS ? cell : ours)(variants[name])),
    ]);
  const cost = ({ addedMs, added }) => `${milliseconds(addedMs)} (${percent(added)})`;
  const seen = ({ exported }) => (exported ? `${exported.catalogue} / ${exported.search}` : "not inspected");
  return [
    table(["CPU added to a call", ...titles], rows(cost, cost)),
    // A run in which toolsight's turns lack either has failed before this.
    table(
      ["exported: catalogue / search", ...titles],
      rows(() => "yes / yes", seen),
    ),
  ];
}
