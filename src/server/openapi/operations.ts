import * as z from "zod";
import { SCHEMAS } from "../../api/input.js";
import * as intake from "../../api/intake/schemas.js";
import { ROUTES, UPKEEP_ROUTE } from "../../support/collector-protocol.js";
import { named } from "./parts.js";
import * as replies from "./replies.js";
import { overview, report } from "./report.js";
import { upkeepJob, upkeepReply } from "./upkeep.js";

export interface Operation {
  id: string;
  summary: string;
  path?: z.ZodObject;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** By status: what it means, and the JSON's schema or another media type. The usual errors are added. */
  replies: Record<number, [description: string, content: z.ZodType | string]>;
}

const { reference, correction, signature, reportQuery, turnsQuery, auditQuery } = SCHEMAS;
const notConfirmed = z.literal(false).optional();

const label = z.union([
  named("Correction", correction.safeExtend({ reference, confirmed: notConfirmed })),
  named("Confirmation", signature.extend({ reference, confirmed: z.literal(true) })),
]);
const { expected, missing, wrong, wrongArguments } = correction.shape;
const browsersCorrection = z.strictObject({
  expected,
  missing,
  wrong,
  wrongArguments,
  confirmed: z.boolean().optional(),
});

/** The route checks each exchange by itself, so that a bad one fails alone. */
const batch = intake.batch.extend({
  exchanges: z.array(named("Exchange", intake.exchange)).max(intake.MAX_EXCHANGES).optional(),
});

/** Every route, by its method and its path as hono is given it. The rest of /ui is the page's own, and no API. */
export const OPERATIONS: Record<string, Operation> = {
  "GET /healthz": {
    id: "health",
    summary: "Whether the process runs",
    replies: { 200: ["It does, whatever the state of the store.", replies.status("ok")] },
  },
  "GET /readyz": {
    id: "readiness",
    summary: "Whether to send to this process",
    replies: {
      200: ["The store takes writes.", replies.status("ready")],
      503: ["It does not, or the process is stopping.", replies.status("store_unavailable", "draining")],
    },
  },
  "GET /metrics": {
    id: "metrics",
    summary: "Metrics for Prometheus",
    replies: { 200: ["A store that is down does not fail it.", "text/plain"] },
  },
  "GET /openapi.json": {
    id: "openapi",
    summary: "This document",
    replies: { 200: ["OpenAPI 3.1.", z.looseObject({ openapi: z.string() })] },
  },
  "GET /runbook": { id: "runbook", summary: "What to do about each alert", replies: { 200: ["A page.", "text/html"] } },
  "GET /ui": { id: "page", summary: "The web page", replies: { 200: ["A page.", "text/html"] } },

  "GET /v1/report": {
    id: "report",
    summary: "Every figure, for a range of time",
    query: reportQuery,
    replies: { 200: ["The report.", report] },
  },
  "GET /v1/turns": {
    id: "turns",
    summary: "Turns, newest first",
    query: turnsQuery,
    replies: { 200: ["One page of them.", replies.turnPage] },
  },
  "POST /v1/labels": {
    id: "label",
    summary: "Correct or confirm a turn",
    body: named("Label", label),
    replies: { 200: ["The label is stored.", replies.receipt] },
  },
  "DELETE /v1/labels/:id": {
    id: "withdraw",
    summary: "Take a label back",
    path: z.object({ id: reference }),
    replies: { 200: ["The withdrawal is stored.", replies.withdrawalReceipt] },
  },
  "POST /v1/corrections": {
    id: "correctFromBrowser",
    summary: "Correct or confirm the one turn that a signed token names",
    body: browsersCorrection,
    replies: { 200: ["The label is stored.", replies.status("received")] },
  },
  "POST /v1/audits": {
    id: "audit",
    summary: "Draw turns at random, for a reviewer",
    body: auditQuery,
    replies: { 200: ["The turns that were drawn.", replies.drawn] },
  },

  [`POST ${ROUTES.batches}`]: {
    id: "sendBatch",
    summary: "Store exchanges, and notices of drops",
    body: named("Batch", batch),
    replies: {
      200: ["Each exchange is committed, or refused for good.", replies.batchReply],
      409: ["Nothing was stored: send the `missing` catalogues, then the batch again.", replies.batchReply],
    },
  },
  [`POST ${ROUTES.catalogues}`]: {
    id: "sendCatalogues",
    summary: "Store catalogues and the definitions of their tools",
    body: named("Upload", intake.upload),
    replies: { 200: ["What is still lacking.", replies.catalogueReply] },
  },
  [`POST ${ROUTES.revisions}`]: {
    id: "sendRevision",
    summary: "Store either a label or a withdrawal, timed by the sender's clock",
    body: named("Revision", intake.revision),
    replies: {
      200: ["It is stored.", named("RevisionReceipt", z.union([replies.receipt, replies.withdrawalReceipt]))],
    },
  },
  [`POST ${ROUTES.judge}`]: {
    id: "askForJudge",
    summary: "Either draw turns for the judge, or read one",
    body: intake.judging,
    replies: { 200: ["The draw, or what the judge is shown.", replies.judgeReply] },
  },
  [`POST ${UPKEEP_ROUTE}`]: {
    id: "upkeep",
    summary: "Prune, erase a conversation, or rebuild",
    body: upkeepJob,
    replies: { 200: ["The job's receipt, or after 5 s that it is not done yet.", upkeepReply] },
  },
  [`GET ${ROUTES.overview}`]: {
    id: "overview",
    summary: "What the gauges show",
    replies: { 200: ["For each agent and window.", overview] },
  },
};
