import * as z from "zod";
import type { Figures } from "../../measure/figures.js";
import { type Report, TOKENS } from "../../measure/report.js";
import { RATES, SIGNALS } from "../../measure/tally.js";
import { OUTCOMES } from "../../measure/verdict.js";
import { CHECK_NAMES } from "../../watch/checks.js";
import type { Overview } from "../../watch/overview.js";
import { count, each, named, outcome, searchMode, text } from "./parts.js";

// The library builds these replies from its types. `satisfies` holds each schema to its type, and a test to real replies.

const share = z.number().nullable();
const rate = named(
  "Rate",
  z
    .object({ hits: z.number(), total: z.number(), value: share, low: share, high: share, sample: count.optional() })
    .describe("A share with its 95% interval, null where `total` is 0. Estimates are weighted, and rest on `sample`."),
);
const rates = each(RATES, rate);
const breakdown = named("Breakdown", rates.extend({ name: text }));
const ranks = z.array(count).describe("How many came first, second and so on. The last holds all past the tenth.");

const figures = named(
  "Figures",
  rates.extend({
    turns: count,
    outcomes: each(OUTCOMES, count),
    steered: count,
    noToolRequests: each(["total", "searched", "withCandidates", "candidates", "withCall"], count),
    lookalikeRankedFirst: z.object({
      total: count,
      sameServer: count,
      pairs: z.array(z.object({ wanted: text, got: text, count })),
    }),
    confusion: z.array(z.object({ wanted: text.nullable(), called: text.nullable(), count })),
    ranks,
    by: each(["tool", "server", "agent", "model", "mode", "catalogue"], z.array(breakdown)),
  }),
) satisfies z.ZodType<Figures>;

const audit = named(
  "AuditSummary",
  z.object({
    known: count,
    drawn: count,
    answered: count,
    precision: z.number(),
    reviewsNeeded: each(RATES, count.nullable()),
  }),
);

const signals = named(
  "Signals",
  each(SIGNALS, count).extend({
    exchanges: count,
    failures: z.record(text, count),
    removedToolFailures: count,
    calledRanks: ranks,
    tokens: each(TOKENS, count),
  }),
);

const searchFaults = z.object({
  namedMisses: z.array(
    z.object({ name: text, inCatalogue: z.boolean().nullable(), atHand: z.boolean(), searches: count }),
  ),
  latestEmpty: z.array(
    z.object({ mode: searchMode, query: text.optional(), arguments: text.optional(), searches: count }),
  ),
  seldomCalled: z.array(z.object({ agent: text, name: text, turns: count, called: count, of: count })),
  neverRetrieved: z.object({
    total: count,
    of: count,
    tools: z.array(z.object({ agent: text, name: text, turns: count })),
  }),
  loops: z.array(z.object({ name: text, turns: count })),
  removedTools: z.array(z.object({ name: text, requests: count })),
  turnsToRecount: count,
});

const catalogueSize = z.object({
  tools: count,
  deferred: count,
  servers: z.array(z.object({ name: text, tools: count })),
});
const unjoined = each(["pending", "ambiguous"], count);

const bases = {
  turns: count,
  measured: z.boolean().describe("False until some label says what a turn needed."),
  labelled: figures,
  assumed: figures,
  estimated: figures.nullable(),
  audit,
  signals,
};

export const report = named(
  "Report",
  z.object({
    ...bases,
    agreement: each(["judge", "inferred"], each(["overall", "whenRight", "whenWrong"], rate)),
    searchFaults,
    catalogues: z.array(catalogueSize.extend({ agent: text, version: text, changes: count, reorderings: count })),
    labels: unjoined.extend({
      unjoined: z.array(z.object({ id: text, reference: text, status: z.enum(["pending", "ambiguous"]) })),
    }),
    mend: z
      .object({
        area: z.enum(["catalogue", "prompt_and_model", "search_back_end"]),
        turns: count,
        of: count,
        outcome,
        tool: z.object({ name: text, misses: count, rival: text.optional() }).optional(),
      })
      .nullable(),
    pruned: z
      .object({
        turns: count,
        before: text,
        rollupsBefore: text.optional(),
        roundedTo: each(["from", "to"], text.optional()).optional(),
      })
      .optional()
      .describe("Only where the range reaches into pruned time."),
  }),
) satisfies z.ZodType<Report>;

const window = z.object({
  window: text,
  ...bases,
  probe: rates,
  extraMisses: each(["tool", "server"], z.array(z.object({ name: text, search: z.number(), pick: z.number() }))),
  changes: count,
  reorderings: count,
});

const finding = z.object({
  check: z.enum(CHECK_NAMES),
  evidence: z.number(),
  change: each(["since", "before", "after", "trials", "events"], z.number())
    .extend({
      basis: z.enum(["assumed", "probe", "estimated", "all_turns"]),
      suspect: z.object({ kind: z.enum(["tool", "model", "server"]), name: text }),
    })
    .optional(),
});

export const overview = named(
  "Overview",
  z.object({
    agents: z.array(
      z.object({
        agent: text,
        windows: z.array(window),
        findings: z.array(finding),
        lastTurnAt: z.number().optional(),
        catalogue: catalogueSize.optional(),
        versions: z.array(z.object({ version: text, since: z.number() })),
      }),
    ),
    unjoinedLabels: unjoined,
  }),
) satisfies z.ZodType<Overview>;
