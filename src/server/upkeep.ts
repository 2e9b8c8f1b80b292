import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { UpkeepMethods } from "../api/upkeep.js";
import type { Json } from "../providers/json.js";
import type { UpkeepReply } from "../support/collector-protocol.js";
import { InvalidInputError } from "../support/errors.js";
import { bodyOf } from "./body.js";

/** Well inside a sender's patience, a gateway's, and a drain's. */
const WAIT_MS = 5000;
/** A result is kept for so long, in case its reply is lost. */
const KEEP_MS = 60_000;
const MAX_RUNNING = 16;
const MAX_ID = 64;

/** A host's own checks were made for routes that delete nothing, so an upgrade must not put this one behind them. */
export function refuseUpkeep(): never {
  throw new HTTPException(403, {
    message: "this server does not prune, erase or rebuild; give it an admin token, or work on its store directly",
  });
}

/** Starts a job, or finds it by its id, and answers when it is done or has run for a while. */
export function upkeepRoute(sight: UpkeepMethods): (c: Context) => Promise<Response> {
  const jobs = new Map<string, Promise<object>>();
  let running = 0;

  const begin = (key: string, request: Json): Promise<object> => {
    if (running >= MAX_RUNNING) throw new HTTPException(503, { message: `${MAX_RUNNING} jobs are under way already` });
    const job = start(sight, request);
    const forget = (): boolean => jobs.delete(key);
    running++;
    jobs.set(key, job);
    void Promise.allSettled([job]).then(() => {
      running--;
      return setTimeout(forget, KEEP_MS).unref();
    });
    return job;
  };

  return async (c) => {
    const { id = randomUUID(), ...request } = await bodyOf(c, "job");
    if (typeof id !== "string" || id.length > MAX_ID) {
      throw new InvalidInputError(`invalid job: id: expected up to ${MAX_ID} characters`);
    }
    // With the request, so that an id which is used again cannot get another job's receipt.
    const key = JSON.stringify([id, request.job, request.reference]);
    const job = jobs.get(key) ?? begin(key, request);
    const result = await Promise.race([job, sleep(WAIT_MS, undefined, { ref: false })]);
    return c.json((result ? { id, done: true, result } : { id, done: false }) satisfies UpkeepReply<object>);
  };
}

function start(sight: UpkeepMethods, { job, ...given }: Json): Promise<object> {
  if (job === "prune") return sight.prune(given);
  if (job === "erase") {
    const { reference, ...options } = given;
    return sight.erase(typeof reference === "string" ? reference : "", options);
  }
  if (job === "rebuild" && Object.keys(given).length === 0) return sight.rebuild();
  throw new InvalidInputError('invalid job: expected job to be "prune", "erase", or "rebuild" with no options');
}
