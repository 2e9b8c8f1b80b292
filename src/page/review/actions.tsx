import { html } from "hono/html";
import type { Child } from "hono/jsx";
import * as z from "zod";
import type { Receipt } from "../../store/store.js";
import { InvalidInputError } from "../../support/errors.js";
import { type Visit, VisitContext } from "../visit.js";
import { Answers } from "./answers.js";
import { Desk, EmptyDesk } from "./desk.js";
import { queueIn } from "./page.js";
import { Progress, progressOf } from "./progress.js";
import type { Answer, Routes } from "./protocol.js";

const id = z.string().regex(/^[^\0]{1,1024}$/, "expected an id");
/** The page's own, so that an answer never replaces a label of the app's. */
const reviewId = z.string().regex(/^review_[\w-]{1,64}$/, "expected the id of a review");
const answer = z.strictObject({
  expected: z.array(z.union([z.string(), z.array(z.string())])).optional(),
  confirmed: z.literal(true).optional(),
  wrongArguments: z.literal(true).optional(),
});

export interface Action<Name extends keyof Routes> {
  takes: z.ZodType<Routes[Name]["sent"]>;
  run: (visit: Visit, sent: Routes[Name]["sent"]) => Promise<Routes[Name]["reply"]>;
}

const ACTIONS: { [Name in keyof Routes]: Action<Name> } = {
  next: {
    takes: z.object({
      reviewer: id,
      skipped: z.array(id),
      undo: z.object({ turn: id, label: reviewId.optional() }).optional(),
    }),
    run: next,
  },
  renew: {
    takes: z.object({ reviewer: id, turn: id }),
    run: async ({ run, now }, sent) => ({ held: await run("renewClaim", { ...sent, now }) }),
  },
  label: { takes: z.object({ turn: id, label: reviewId, answer }), run: label },
  withdraw: { takes: z.object({ label: id }), run: ({ sight }, sent) => sight.withdraw(sent.label) },
  audit: {
    takes: z.object({ count: z.number() }),
    run: async ({ sight, scope }, { count }) => ({ drawn: (await sight.audit(count, scope)).length }),
  },
  release: {
    takes: z.object({ reviewer: id }),
    run: ({ run }, { reviewer }) => run("releaseTurns", reviewer).then(() => ({})),
  },
  progress: {
    takes: z.object({}),
    run: async (visit) => ({ html: await rendered(visit, <Progress report={await progressOf(visit)} />) }),
  },
  answers: {
    takes: z.object({ turn: id }),
    async run(visit, { turn }) {
      const detail = await visit.run("turnDetail", { id: turn });
      if (!detail) throw new InvalidInputError("that turn is no longer stored");
      const suggestions = await visit.run("suggestTools", turn);
      return { html: await rendered(visit, <Answers detail={detail} suggestions={suggestions} />) };
    },
  },
  tools: {
    takes: z.object({ turn: id, typed: z.string().max(200) }),
    run: ({ run }, { turn, typed }) => run("matchTools", { id: turn, typed }),
  },
};

export function actionNamed<Name extends keyof Routes>(name: Name): Action<Name> {
  return ACTIONS[name];
}

async function rendered(visit: Visit, content: Child): Promise<string> {
  return String(await html`${<VisitContext.Provider value={visit}>{content}</VisitContext.Provider>}`);
}

async function next(
  visit: Visit,
  { reviewer, skipped, undo }: Routes["next"]["sent"],
): Promise<Routes["next"]["reply"]> {
  const { run, sight, scope, now } = visit;
  const queue = queueIn(visit.query);
  if (undo?.label !== undefined) {
    await run("claimTurn", { reviewer, candidates: [undo.turn], now, evenIfAnswered: true });
    await sight.withdraw(undo.label);
  }
  const queues = await run("reviewQueues", { ...scope, probes: false, queue, reviewer, skipped, now });
  const { waiting } = queues;
  const turn = await run("claimTurn", {
    reviewer,
    candidates: [...(undo ? [undo.turn] : []), ...queues.candidates],
    now,
  });
  const detail = turn === undefined ? undefined : await run("turnDetail", { id: turn, forReview: true });
  if (!detail) {
    // Others have taken, since they were listed, the turns that were free.
    const held = queues.held + queues.candidates.length;
    return { waiting, html: await rendered(visit, <EmptyDesk queue={queue} queues={{ ...queues, held }} />) };
  }
  const suggestions = await run("suggestTools", detail.turn.id);
  return { waiting, turn, html: await rendered(visit, <Desk detail={detail} suggestions={suggestions} />) };
}

async function label({ sight }: Visit, sent: Routes["label"]["sent"]): Promise<Routes["label"]["reply"]> {
  const { confirmed, ...claim } = sent.answer;
  if (!confirmed && !claim.expected && !claim.wrongArguments) throw new InvalidInputError("the answer is empty");
  const signed = { source: "reviewer", id: sent.label } as const;
  const receipt = await (confirmed
    ? sight.confirm(sent.turn, signed)
    : sight.correct(sent.turn, { ...claim, ...signed }));
  if (receipt.status === "joined" && !receipt.withdrawn) return { said: wordsFor(sent.answer, receipt) };
  // It would score nothing, and the turn would leave the reviewer's sight unanswered.
  await sight.withdraw(receipt.id);
  if (receipt.turn === undefined) throw new InvalidInputError("no single stored turn has that id");
  const candidates = receipt.candidates?.slice(0, 5).join(" or ");
  throw new InvalidInputError(candidates ? `that name could mean ${candidates}` : "it was withdrawn. Reload the page");
}

function wordsFor({ expected, confirmed }: Answer, { resolved = {}, notInCatalogue }: Receipt): string {
  if (!expected) return confirmed ? "it called the right tools" : "wrong arguments";
  if (expected.length === 0) return "it needed no tool";
  const read = new Map(Object.entries(resolved));
  const needs = expected.map((need) =>
    [need]
      .flat()
      .map((name) => read.get(name) ?? name)
      .join(" or "),
  );
  return `it needed ${needs.join(" and ")}${notInCatalogue ? " (not in the catalogue)" : ""}`;
}
