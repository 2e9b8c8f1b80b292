import * as z from "zod";
import type { UpkeepMethods } from "../../api/upkeep.js";
import { SORTS } from "../../support/retention.js";
import { count, each, named, text, texts } from "./parts.js";

type ReplyOf<M extends keyof UpkeepMethods> = z.ZodType<Awaited<ReturnType<UpkeepMethods[M]>>>;

const id = text.max(64).optional().describe("Send a request again with its `id` to get the same job's result.");
const age = text.regex(/^\d+[hdw]$/).optional();
const compact = z.boolean().optional();

export const upkeepJob = named(
  "UpkeepJob",
  z.union([
    z.strictObject({ id, job: z.literal("prune"), ...each(SORTS, age).shape, compact }),
    z.strictObject({ id, job: z.literal("erase"), reference: text.min(1).max(1024), compact }),
    z.strictObject({ id, job: z.literal("rebuild") }),
  ]),
);

const pruned = each(["texts", "turns", "exchanges", "labels", "rollups", "catalogues"], count).extend({
  before: each(SORTS, z.iso.datetime().nullable()),
  wiped: z.boolean(),
}) satisfies ReplyOf<"prune">;

const erased = each(["turns", "exchanges", "labels"], count).extend({
  at: z.iso.datetime(),
  doubtful: texts,
  wiped: z.boolean(),
}) satisfies ReplyOf<"erase">;

const rebuilt = each(["exchanges", "labels"], count) satisfies ReplyOf<"rebuild">;

export const upkeepReply = named(
  "UpkeepReply",
  z.object({
    id: text,
    done: z.boolean(),
    result: z.union([named("Pruned", pruned), named("Erased", erased), named("Rebuilt", rebuilt)]).optional(),
  }),
);
