import { randomUUID } from "node:crypto";
import * as z from "zod";
import { type Claim, SOURCES } from "../measure/label.js";
import { END_OF_TIME, positionAt } from "../measure/order.js";
import { serverOf, toolId } from "../measure/tool.js";
import { OUTCOMES } from "../measure/verdict.js";
import { digest, nameOf, referenceOf } from "../providers/identity.js";
import type { AuditRequest } from "../store/audits.js";
import type { NewLabel, ReportSelection, TurnSelection } from "../store/store.js";
import { InvalidInputError } from "../support/errors.js";

const MAX_NEEDS = 100;
const MAX_TEXT = 1024;

const text = z.string().max(MAX_TEXT).regex(/\S/, "must not be empty");
const reference = text.transform((value) => referenceOf(value.trim()));
const name = text.transform((value) => nameOf(value.trim()) ?? "");
/** As a turn's `calls` and `results` give it. A name such as `mcp__github__create_issue` already holds its server. */
const tool = z
  .union([name, z.object({ name, server: name.optional() })], "expected a tool's name")
  .transform((given) =>
    typeof given === "string" ? given : serverOf({ name: given.name }) ? given.name : toolId(given),
  );
const needs = z
  .array(z.union([tool, z.array(tool).min(1).max(MAX_NEEDS)], "expected a tool's name, or a list of alternatives"))
  .max(MAX_NEEDS);

const time = z
  .union(
    [z.date(), z.number(), z.iso.datetime({ offset: true }), z.iso.date()],
    "expected a Date, epoch milliseconds, or ISO 8601 with a zone, such as 2026-03-01T09:00:00Z",
  )
  .transform((value) => new Date(value).getTime())
  .refine((value) => value >= 0 && value < END_OF_TIME, "must be between the years 1970 and 2200")
  .refine(
    (value) => value < 1e7 || value >= 1e11,
    "this is before 1974: give epoch milliseconds, or a date with dashes",
  );

const signature = z.strictObject({
  source: z.enum(SOURCES).default("user"),
  id: reference.optional(),
  at: time.optional(),
});

const correction = signature
  .extend({
    expected: needs.optional(),
    missing: needs.optional(),
    wrong: z.array(tool).max(MAX_NEEDS).optional(),
    wrongArguments: z.boolean().optional(),
  })
  .refine(
    ({ expected, missing, wrong }) => !expected || !(missing?.length || wrong?.length),
    "`expected` is the complete list, so it cannot go with `missing` or `wrong`",
  );

const range = z
  .strictObject({ from: time.optional(), to: time.optional(), agent: name.optional() })
  .refine(({ from, to }) => from === undefined || to === undefined || from <= to, "`from` is after `to`");

const selection = range.safeExtend({ probes: z.boolean().default(false) });

const reportQuery = selection.safeExtend({
  top: z.int().min(1).max(100_000).default(1000),
  precision: z.number().min(0.001).max(0.5, "expected a share, such as 0.05 for 5 points").optional(),
});

const auditQuery = range.safeExtend({ count: z.int().min(1).max(10_000) });

const turnsQuery = selection.safeExtend({
  limit: z.int().min(1).max(10_000).default(100),
  cursor: text.optional(),
  outcome: z.enum(OUTCOMES).optional(),
});

/** For the HTTP API's description. */
export const SCHEMAS = { reference, signature, correction, reportQuery, turnsQuery, auditQuery };

export function check<T>(schema: z.ZodType<T>, value: unknown, what: string, context?: object): T {
  const result = schema.safeParse(value, context);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
  throw new InvalidInputError(`invalid ${what}: ${faults.join("; ")}`);
}

function toLabel(target: unknown, signed: z.output<typeof signature>, claim: Claim, now: number): NewLabel {
  const { source, id, at } = signed;
  const named = check(reference, target, "reference");
  return {
    // The same label sent twice is one label.
    id: id ?? `lbl_${digest(JSON.stringify([named, source, claim]))}`,
    reference: named,
    source,
    claim,
    position: at === undefined ? now : positionAt(at),
    mayBeRetry: id !== undefined && at === undefined,
    untimed: at === undefined,
  };
}

export function readCorrection(target: unknown, input: unknown, now: number): NewLabel {
  const { expected, missing, wrong, wrongArguments, ...signed } = check(correction, input, "correction");
  const claim: Claim = {
    ...(expected && { expected }),
    ...(missing?.length && { missing }),
    ...(wrong?.length && { wrong }),
    ...(wrongArguments && { wrongArguments }),
  };
  return toLabel(target, signed, claim, now);
}

export function readConfirmation(target: unknown, input: unknown, now: number): NewLabel {
  return toLabel(target, check(signature, input, "confirmation"), { confirmed: true }, now);
}

export function readLabelId(id: unknown): string {
  return check(reference, id, "label id");
}

export function readReportQuery(input: unknown): ReportSelection & { top: number } {
  return check(reportQuery, input, "query");
}

export function readTurnsQuery(input: unknown): TurnSelection {
  return check(turnsQuery, input, "query");
}

/** A frame ends at the draw at the latest: a turn that comes afterwards had no chance. */
export function readAuditQuery(input: unknown, now: number): AuditRequest {
  const { count, from = 0, to, agent } = check(auditQuery, input, "audit");
  const frame = { from: positionAt(from), to: to === undefined ? now : Math.min(now, positionAt(to)), agent };
  return { count, frame, position: now, salt: randomUUID() };
}
