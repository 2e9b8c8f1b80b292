import * as z from "zod";
import type { Catalogue } from "../../measure/catalogue.js";
import type { Exchange } from "../../measure/exchange.js";
import { SEARCH_MODES } from "../../measure/exchange.js";
import { SOURCES } from "../../measure/label.js";
import { END_OF_TIME, positionAt } from "../../measure/order.js";

export const MAX_EXCHANGES = 1000;
const MAX_NOTICES = 1000;
const MAX_CATALOGUES = 10_000;
const MAX_TOOLS = 100_000;
const MAX_NAME = 512;
/** Of each kind in one exchange. Five times as many can keep the store from every other agent for half a minute. */
const MAX_STEPS = 10_000;

/** What may become a key in the store, or a metric's label. */
const name = z
  .string()
  .max(MAX_NAME)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, { error: "must hold no control character", abort: true });
const id = name.min(1);
const hash = z.string().regex(/^[\da-f]{16}$/, { error: "expected 16 hexadecimal digits", abort: true });
const count = z.int().min(0);
/** A sum of what a provider claimed, which may pass the safe integers. Such a one is left out of the figures. */
const tokens = z.union([count, z.number().gt(Number.MAX_SAFE_INTEGER)]);
const time = count.max(END_OF_TIME);
const position = count.max(positionAt(END_OF_TIME));
const flag = z.literal(true).optional();
const text = z.string().optional();

const tool = z.object({ name, server: name.optional() });
const tools = z.array(tool).optional();
const stepId = { id: name, itemId: name.optional() };
const search = z.object({
  mode: z.enum(SEARCH_MODES),
  query: text,
  arguments: text,
  named: tools,
  server: name.optional(),
});
const result = z.object({
  ...stepId,
  type: z.literal("result"),
  tool: tool.optional(),
  found: tools,
  inText: flag,
  unordered: flag,
  search: search.optional(),
  error: name.optional(),
  empty: flag,
});
const step = z.discriminatedUnion("type", [
  search.extend({ ...stepId, type: z.literal("search") }),
  z.object({
    ...stepId,
    type: z.literal("call"),
    tool,
    builtin: flag,
    fromCode: flag,
    program: z.enum(["reported", "unseen"]).optional(),
    invalidArguments: flag,
    arguments: text,
  }),
  result,
]);
const mention = z.object({
  tool,
  named: z.array(z.string()),
  rejected: z.array(z.string()),
  form: z.enum(["repair", "pointer", "name", "denial", "hesitation", "request", "addition"]),
  newWords: count,
  newBeside: count,
  newDetails: count,
  verbOnly: flag,
  question: z.enum(["offer", "other"]).optional(),
  sameArguments: flag,
  late: flag,
});

/** Only a check: what is stored is what was sent, so the fields of a newer sender are kept. */
export const exchange = z.object({
  id,
  position,
  agent: id,
  api: name,
  model: name,
  conversation: name.optional(),
  key: name.optional(),
  traceId: name.optional(),
  spanId: name.optional(),
  traceFlags: count.optional(),
  parent: name.optional(),
  probe: flag,
  responseId: name.optional(),
  requestId: name.optional(),
  failure: name.optional(),
  dangling: tools,
  opens: z.boolean(),
  follows: z.array(name).max(MAX_STEPS),
  marks: z.array(name).max(MAX_STEPS),
  context: z.enum(["held", "hidden"]).optional(),
  inherited: z.object({ loaded: z.array(tool), hidden: z.boolean() }).optional(),
  catalogues: z.array(hash),
  version: name.optional(),
  order: name.optional(),
  prompt: name.optional(),
  ownSearch: flag,
  indirect: flag,
  listing: z.enum(["complete", "partial"]).optional(),
  loaded: tools,
  removed: tools,
  forced: flag,
  text,
  results: z.array(result).max(MAX_STEPS),
  reported: z.array(step).max(MAX_STEPS).optional(),
  programs: z.array(z.object({ tool, unseen: flag })).optional(),
  steps: z.array(step).max(MAX_STEPS),
  mentions: z.array(mention).optional(),
  awaiting: flag,
  queued: flag,
  usage: z.object({ input: tokens, output: tokens, cacheRead: tokens, cacheWrite: tokens }),
  skipped: count.optional(),
}) satisfies z.ZodType<Exchange>;

const notice = z.object({
  writer: id,
  hour: time,
  kind: z.enum(["drop", "endpoint"]),
  subject: name,
  agent: id,
  count,
  last_at: time,
});

const keyOfNotice = ({ writer, hour, kind, subject }: z.output<typeof notice>): string =>
  JSON.stringify([writer, hour, kind, subject]);

export const batch = z.object({
  /** Echoed in the reply, so that a repeated one is not taken for another batch's. */
  nonce: z.string().max(64).optional(),
  exchanges: z.array(z.unknown()).max(MAX_EXCHANGES).default([]),
  /** The catalogues that the sender can give if asked. */
  offered: z.array(hash).max(MAX_CATALOGUES).default([]),
  notices: z
    .array(notice)
    .max(MAX_NOTICES)
    // PostgreSQL refuses to change one row twice in a statement.
    .refine(
      (rows) => new Set(rows.map(keyOfNotice)).size === rows.length,
      "two have the same writer, hour, kind and subject",
    )
    .default([]),
});

const listed = z.looseObject({
  ...tool.shape,
  hash,
  tokens: count,
  deferred: flag,
  kind: z.enum(["search", "builtin"]).optional(),
});
const catalogue = z.looseObject({
  id: hash,
  source: z.enum(["request", "app", "server"]),
  server: name.optional(),
  tools: z.array(listed).max(MAX_TOOLS),
}) satisfies z.ZodType<Catalogue>;

export const upload = z.object({
  catalogues: z.array(catalogue).max(MAX_CATALOGUES).default([]),
  definitions: z
    .array(z.tuple([hash, z.looseObject(tool.shape)]))
    .max(MAX_TOOLS)
    .default([]),
});

const needs = z.array(z.union([name, z.array(name).min(1)])).optional();

export const revision = z.object({
  label: z
    .object({
      id,
      reference: id,
      source: z.enum(SOURCES),
      claim: z.object({
        expected: needs,
        missing: needs,
        wrong: z.array(name).optional(),
        wrongArguments: flag,
        confirmed: flag,
      }),
      reason: z.string().max(4096).optional(),
      position,
      mayBeRetry: z.boolean(),
      untimed: z.boolean().optional(),
    })
    .optional(),
  withdrawal: z.object({ id, position }).optional(),
});

const selection = z.object({ from: time.optional(), to: time.optional(), agent: id.optional(), probes: z.boolean() });

export const judging = z.object({
  draw: z.object({ selection, count: count.max(10_000), reviewed: z.boolean() }).optional(),
  read: z.object({ id, searches: z.array(z.string()).max(100), means: z.array(z.string()).max(10_000) }).optional(),
});
