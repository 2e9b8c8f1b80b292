import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Assembly, assembleParts } from "../../api/create.js";
import { type Client, openClient } from "../../lab/eval/client.js";
import { type Cost, callsAllowedFor, costOf } from "../../lab/eval/cost.js";
import type { Plan } from "../../lab/eval/plan.js";
import { probeRound, type Round } from "../../lab/eval/probe.js";
import { recordOf } from "../../measure/figures.js";
import type { Rate } from "../../measure/rate.js";
import { RATES } from "../../measure/tally.js";
import { DAY } from "../../measure/time.js";
import { DEFAULT_STORE, IN_MEMORY, isPostgres, locate } from "../../store/location.js";
import { checkStore } from "../existing-store.js";
import { withParts } from "../open.js";
import { fraction, number, percent, plural, printable } from "../text.js";
import {
  describeCost,
  describeSetUp,
  type EvalFlags,
  interruptibly,
  note,
  obtainConsent,
  readPlan,
  type Sources,
} from "./eval-plan.js";
import { describeStop } from "./eval-text.js";

export async function probe(sources: Sources, given: EvalFlags): Promise<void> {
  // As the agent sends them, which also keeps the provider's prompt cache.
  const flags: EvalFlags = { ...given, trials: 1, order: "given", choice: "free" };
  const { every, perRound, maxTokens, store = DEFAULT_STORE } = flags;
  const agent = flags.agent?.trim() || "default";
  if (typeof flags.atHand === "number")
    throw new Error("a probe gets the whole catalogue, so --at-hand can only be all");
  if (every && Object.values(sources).includes("-"))
    throw new Error("--every reads its sources anew, so none can be -");
  const isNew = checkProbeStore(store);
  const client = await openClient(flags);
  const plan = await readPlan(sources, flags, client);
  const cost = costOfRound(plan, perRound);
  const { maxCalls = callsAllowedFor(cost) } = flags;

  const lines = [
    ...describeSetUp(plan),
    ...plan.notes,
    ...(plan.tools.some((tool) => tool.deferred) ? [] : ["No tool is deferred, so probes measure no recall."]),
    `Probes of agent ${agent}: ${number(cost.calls)} of ${plural(plan.requests.length, "request")} in each round.`,
    ...(every && (DAY / every) * cost.calls >= 2 * plan.requests.length
      ? ["Each repeat counts as a turn of its own, so the store's intervals hold for these requests and no others."]
      : []),
    ...(isNew
      ? [`There is no store at ${store} yet. For alerts, --store must be the one that your metrics read.`]
      : []),
    `A round takes ${describeCost(cost, maxCalls, maxTokens)}`,
    ...(every ? [`In a day that is at most ${plural(Math.ceil(DAY / every) * maxCalls, "call")}.`] : []),
  ];
  if (flags.dryRun) {
    const json = { model: plan.header.model, agent, ...cost, maxCalls, maxTokens, every, notes: plan.notes };
    return console.log(flags.json ? printable(JSON.stringify(json)) : lines.map(printable).join("\n"));
  }
  note(...lines);
  await obtainConsent(flags);

  let told = plan.notes;
  const send = async (parts: Assembly, current: Plan, signal: AbortSignal): Promise<Round> => {
    note(...current.notes.filter((each) => !told.includes(each)));
    told = current.notes;
    const round = await probeRound(current, parts, { ...flags, agent, maxCalls, signal });
    console.log(printable(flags.json ? JSON.stringify(jsonOf(round)) : lineOf(round)));
    return round;
  };
  await withParts(
    (onWarning) => assembleParts({ store, agent, onWarning }),
    (parts) =>
      interruptibly(async (signal) => {
        if (!every) return void (process.exitCode = exitCodeOf(await send(parts, plan, signal)));
        await repeat(every, signal, client, async (isFirst) =>
          send(parts, isFirst ? plan : await readPlan(sources, flags, client), signal),
        );
      }),
  );
}

/** Says whether the store is still to be made. One that cannot be written would fall back to memory. */
function checkProbeStore(store: string): boolean {
  const path = locate(store);
  if (path === IN_MEMORY) throw new Error("probes in memory would be paid for and lost: name a --store");
  if (!isPostgres(path) && !existsSync(path)) return true;
  checkStore(store);
  return false;
}

/** Of the dearest round that the rotation could make. */
function costOfRound(plan: Plan, size: number): Cost {
  return costOf(plan, plan.jobs.toSorted((a, b) => b.request.needs.length - a.request.needs.length).slice(0, size));
}

/** Rounds start at least `every` apart, so a slow one is never made up for. */
async function repeat(
  every: number,
  signal: AbortSignal,
  { explain }: Client,
  round: (isFirst: boolean) => Promise<unknown>,
): Promise<void> {
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    const due = performance.now() + every;
    await round(isFirst).catch((error: unknown) => note(`${now()}  This round failed: ${explain(error)}`));
    await sleep(Math.max(0, due - performance.now()), undefined, { signal }).catch(() => undefined);
  }
}

function exitCodeOf({ stopped, answered, failed }: Round): number {
  if (stopped === "refused" || (answered === 0 && failed > 0)) return 1;
  return stopped === "done" && failed === 0 ? 0 : 2;
}

function now(): string {
  return new Date().toISOString().replace(/\.\d+/, "");
}

function jsonOf({ figures, ...round }: Round): object {
  return { at: now(), ...round, ...recordOf(RATES, (name) => figures[name]), outcomes: figures.outcomes };
}

function lineOf(round: Round): string {
  const { answered, failed, figures, version, lastError } = round;
  const rate = (title: string, of: Rate): string | false =>
    of.value !== null && `${title} ${percent(of.value)} (${fraction(of)})`;
  const lacking = figures.outcomes.not_in_catalogue;
  const parts = [
    plural(answered, "probe"),
    rate("recall", figures.retrievalRecall),
    rate("selection", figures.selectionAccuracy),
    lacking > 0 && `${number(lacking)} needed a tool that the catalogue lacks`,
    failed > 0 && `${number(failed)} failed`,
    `catalogue ${version}`,
  ];
  const stop = describeStop(round) ?? (lastError && `the last failure: ${lastError}`);
  return `${now()}  ${parts.filter(Boolean).join(", ")}${stop ? `; ${stop}` : ""}`;
}
