import type { Command } from "commander";
import type { DistributeFlags } from "../distribute.js";
import { numberSetting, setting } from "../settings.js";

export function addDistribute(program: Command): void {
  program
    .command("distribute")
    .description("spread a PostgreSQL store over the workers of a Citus cluster")
    .addOption(setting("--store <url>", "the postgres:// URL of the coordinator").makeOptionMandatory())
    .addOption(numberSetting("--shards <number>", "how many parts each table gets (default: 8)", { min: 1, max: 256 }))
    .action(async (flags: DistributeFlags) => (await import("../distribute.js")).runDistribute(flags));
}
