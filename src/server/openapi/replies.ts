import * as z from "zod";
import type { Toolsight } from "../../api/toolsight.js";
import { USAGE_KINDS } from "../../measure/exchange.js";
import { FLAGS, type Turn } from "../../measure/view.js";
import type { BatchReply, CatalogueReply } from "../../support/collector-protocol.js";
import { count, each, flag, named, outcome, searchMode, source, text, texts, tool } from "./parts.js";

type ReplyOf<M extends "correct" | "withdraw" | "turns"> = z.ZodType<Awaited<ReturnType<Toolsight[M]>>>;

const time = z.iso.datetime();
const kept = text.optional().describe("Kept only with `captureText`.");
const asked = z.object({ mode: searchMode, query: kept, arguments: kept });

const label = z.object({
  id: text,
  source,
  at: time,
  expected: z.array(z.union([text, texts])).optional(),
  candidates: texts.optional(),
  reason: text.optional(),
  evidence: z
    .object({ turn: text, named: texts, rejected: texts, newWords: count, sameArguments: z.boolean() })
    .optional(),
});

const turn = named(
  "Turn",
  z
    .object({
      id: text,
      at: time,
      agent: text,
      model: text,
      ...each(["catalogue", "conversation", "key", "traceId", "parent"], text.optional()).shape,
      text: kept,
      responseIds: texts,
      searches: z.array(
        asked.extend({
          results: z.array(tool),
          namedMisses: z.array(tool.extend({ inCatalogue: z.boolean().nullable(), atHand: flag })).optional(),
          error: text.optional(),
        }),
      ),
      pendingSearches: z.array(asked),
      calls: z.array(tool.extend({ arguments: kept, fromCode: flag, invalidArguments: flag, failed: flag })),
      builtinCalls: z.array(tool),
      usage: each(USAGE_KINDS, count),
      label: label.optional(),
      outcome: outcome.optional(),
      loop: tool.optional(),
      flags: z.array(z.enum(FLAGS)),
    })
    .describe("One human message and every model call until the next one."),
) satisfies z.ZodType<Turn>;

export const turnPage = named(
  "TurnPage",
  z.object({ items: z.array(turn), next: text.optional().describe("The `cursor` of the next, older page.") }),
) satisfies ReplyOf<"turns">;

export const drawn = named("Drawn", z.object({ items: z.array(turn) }));

export const receipt = named(
  "Receipt",
  z.object({
    id: text,
    status: z.enum(["joined", "pending", "ambiguous"]),
    turn: text.optional(),
    candidates: texts.optional(),
    unscored: z.enum(["partial", "forced"]).optional(),
    resolved: z.record(text, text).optional(),
    notInCatalogue: texts.optional(),
    withdrawn: flag,
    discarded: flag,
  }),
) satisfies ReplyOf<"correct">;

export const withdrawalReceipt = named(
  "WithdrawalReceipt",
  z.object({ id: text, status: z.enum(["withdrawn", "pending"]) }),
) satisfies ReplyOf<"withdraw">;

export const batchReply = named(
  "BatchReply",
  z.object({
    stored: count.describe("How many exchanges were new."),
    refused: z
      .object({ count, cause: text, reason: text.optional() })
      .optional()
      .describe("Exchanges that will never be taken, and what is wrong with the first."),
    missing: texts.optional().describe("With status 409: the catalogues to send first."),
    nonce: text.optional(),
  }),
) satisfies z.ZodType<BatchReply>;

export const catalogueReply = named(
  "CatalogueReply",
  z.object({
    missing: z
      .array(z.tuple([count, count]))
      .describe("Ranges [from, to) of the tools whose definitions are to be sent first. With none, all is stored."),
  }),
) satisfies z.ZodType<CatalogueReply>;

export const judgeReply = named(
  "JudgeReply",
  z.union([
    z.object({ ids: texts, withoutText: count, sawText: z.boolean() }),
    z.object({
      case: z
        .object({
          labelId: text,
          request: text,
          before: z.object({ request: text.optional(), called: texts }).optional(),
          candidates: z.array(tool.extend({ description: text.optional() })),
          whole: z.boolean(),
          hidden: z.boolean(),
          called: texts,
          builtinCalled: texts,
        })
        .nullable(),
    }),
  ]),
);

export const failure = named("Error", z.object({ error: text.describe("The cause, for a person to read.") }));

export function status(...values: [string, ...string[]]): z.ZodType {
  return z.object({ status: z.enum(values) });
}
