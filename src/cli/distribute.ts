import { distribute } from "../store/citus-distribute.js";
import { describe } from "../store/location.js";
import { number, plural, printable, table } from "./text.js";

const DEFAULT_SHARDS = 8;
/** Citus's default mode needs `wal_level = logical`, and without it fails in the background, unseen. */
const REBALANCE = "select citus_rebalance_start(shard_transfer_mode => 'block_writes')";

export interface DistributeFlags {
  store: string;
  shards?: number;
}

export async function runDistribute({ store, shards: asked }: DistributeFlags): Promise<void> {
  const { moved, shards, holders } = await distribute(store, asked ?? DEFAULT_SHARDS);
  const each = `${plural(shards, "shard")} each`;
  const rows = holders.map(({ address, shards, bytes }) => [
    printable(address),
    plural(shards, "shard"),
    `${number(Math.ceil(bytes / 1e6))} MB`,
  ]);
  console.log(
    moved.length > 0
      ? `Distributed ${plural(moved.length, "table")} of ${describe(store)}, in ${each}.`
      : `The tables of ${describe(store)} are distributed already, in ${each}.`,
  );
  console.log(table("lrr", rows).join("\n"));
  if (holders.some((holder) => holder.shards === 0)) {
    console.log(`To put the empty workers to use, run on the coordinator: ${REBALANCE}`);
  }
  if (asked !== undefined && asked !== shards) {
    throw new Error(`--shards: the store keeps its ${plural(shards, "shard")}; only the first run sets the number`);
  }
}
