import type { Toolsight } from "../api/toolsight.js";
import { createToolsight } from "../index.js";
import { isCollector } from "../store/location.js";
import type { Erased, Pruned } from "../store/upkeep/upkeep.js";
import { checkStore } from "./existing-store.js";
import { withToolsight } from "./open.js";
import { type RetentionFlags, retentionOf } from "./retention-settings.js";
import { number, plural, printable, printableJson, table } from "./text.js";
import { type TokenFlags, tokenOf } from "./token.js";

const NOTHING_FOUND = 2;
const WIPED = "The file was written anew, and holds nothing of what was deleted.";

export interface UpkeepFlags extends TokenFlags {
  store: string;
  json?: boolean;
}

export interface PruneFlags extends UpkeepFlags, RetentionFlags {
  compact?: boolean;
}

export function prune(flags: PruneFlags): Promise<void> {
  const retention = retentionOf(flags);
  if (!isCollector(flags.store) && Object.values(retention).every((age) => age === undefined)) {
    throw new Error("say how long to keep things, as in --keep-text 7d --keep-turns 90d");
  }
  return onStore(flags, async (sight) => {
    const pruned = await sight.prune({ ...retention, compact: flags.compact });
    console.log(flags.json ? printableJson(pruned) : describePruning(pruned));
  });
}

export function erase(references: string[], flags: UpkeepFlags): Promise<void> {
  return onStore(flags, async (sight) => {
    const receipts: Erased[] = [];
    try {
      for (const [index, reference] of references.entries()) {
        const erased = await sight.erase(reference, { compact: index === references.length - 1 });
        receipts.push(erased);
        if (!flags.json) console.log(describeErasure(printable(reference), erased));
      }
    } finally {
      // Also after a failure, since those before it are gone.
      if (flags.json) console.log(printableJson(receipts));
    }
    if (!flags.json && receipts.at(-1)?.wiped) console.log(WIPED);
    if (receipts.some(isEmpty)) process.exitCode = NOTHING_FOUND;
  });
}

export function rebuild(flags: UpkeepFlags): Promise<void> {
  return onStore(flags, async (sight) => {
    const rebuilt = await sight.rebuild();
    const facts = `${plural(rebuilt.exchanges, "exchange")} and ${plural(rebuilt.labels, "label")}`;
    console.log(flags.json ? printableJson(rebuilt) : `Derived everything again from ${facts}.`);
  });
}

function onStore(flags: UpkeepFlags, work: (sight: Toolsight) => Promise<void>): Promise<void> {
  const { store } = flags;
  if (!isCollector(store)) checkStore(store);
  return withToolsight((onWarning) => createToolsight({ store, token: tokenOf(flags), onWarning }), work);
}

function describePruning({ before, wiped, ...counts }: Pruned): string {
  const gone = Object.entries(counts).filter(([, count]) => count > 0);
  const rows = gone.map(([name, count]) => [name, number(count)]);
  return [
    ...(rows.length > 0 ? ["Deleted:", ...table("lr", rows)] : ["Nothing was due."]),
    ...(before.text ? [`Text is kept from ${before.text.slice(0, 16).replace("T", " ")} UTC.`] : []),
    ...(before.turns ? [`Turns are kept from ${before.turns.slice(0, 10)}.`] : []),
    ...(before.rollups ? [`Figures are kept from ${before.rollups.slice(0, 10)}.`] : []),
    ...(wiped ? [WIPED] : []),
  ].join("\n");
}

function isEmpty({ exchanges, labels }: Erased): boolean {
  return exchanges + labels === 0;
}

function describeErasure(reference: string, erased: Erased): string {
  if (isEmpty(erased)) return `${reference}: nothing stored goes by it`;
  const { at, turns, exchanges, labels, doubtful } = erased;
  const counts = `${plural(turns, "turn")}, ${plural(exchanges, "exchange")} and ${plural(labels, "label")}`;
  const left = `\n  Left, since another conversation said the same: ${doubtful.map(printable).join(" ")}`;
  return `${reference}: erased ${counts} at ${at}${doubtful.length > 0 ? left : ""}`;
}
