import { readReportQuery } from "../../api/input.js";
import { Totals } from "../../measure/figures.js";
import { partsOf } from "../../measure/tally.js";
import { inspect } from "../../store/inspect.js";
import { describe, locate } from "../../store/location.js";
import { selectTotals } from "../../store/rollups.js";
import { InvalidInputError } from "../../support/errors.js";
import type { SourceOptions } from "../input/options.js";

/** Of real traffic, on the assumed basis: a turn with no label needed what it called. */
export interface Usage {
  /** Turns that searched. */
  turns: number;
  /** By tool: those of them that needed it found. */
  needed: Map<string, number>;
  /** The needs of turns that had to find several tools, and so may search even with one of them at hand. */
  sharedNeeds: number;
}

function usageOf(totals: Totals): Usage {
  const needed = new Map<string, number>();
  const add = (tool: string, turns: number): void => void needed.set(tool, (needed.get(tool) ?? 0) + turns);
  for (const { subject, value } of totals.named("toolRate")) {
    const [rate, , , tool = ""] = partsOf(subject);
    if (rate === "retrievalRecall") add(tool, value);
  }
  // These count against recall, but made no search to spare.
  for (const { subject, value } of totals.named("culprit")) {
    const [outcome, tool = ""] = partsOf(subject);
    if (outcome === "never_searched") add(tool, -value);
  }
  let sharedNeeds = 0;
  for (const { subject, value } of totals.named("rate")) {
    const [rate, , needs] = partsOf(subject);
    if (rate === "retrievalRecall" && Number(needs) > 1) sharedNeeds += Number(needs) * value;
  }
  return { turns: totals.count("signal", "turnsWithSearch"), needed, sharedNeeds };
}

/** Reads rollups only, and neither creates nor migrates the store. */
export async function readUsage(store: string, { agent, from, to }: SourceOptions = {}): Promise<Usage> {
  const location = locate(store);
  const selection = readReportQuery({ agent, from, to });
  const totals = await inspect(location, ({ db }) => selectTotals(db, selection, true));
  if (!totals) throw new InvalidInputError(`there is no store at ${describe(location)}`);
  return usageOf(new Totals(totals));
}
