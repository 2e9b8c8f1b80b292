import { newSight } from "../support/sight.js";
import { FIRST_PARTY } from "./apps/sdks.js";
import { scriptedModel } from "./model.js";
import { converse, labelledReport, scriptMoves } from "./script.js";

/** Holds the scripted conversation through a client that is recorded in process. */
export async function recordThrough(client, options = {}) {
  const [sight, model] = [newSight(), await scriptedModel(...scriptMoves(options.hosted))];
  const report = await labelledReport(sight, await converse(client.start(model, { sight, ...options })));
  return { sight, report };
}

const references = new Map();

/** The report that every other way must give. same-report.test.ts checks its figures against the script. */
export async function referenceReport({ client = FIRST_PARTY[0], hosted = false } = {}) {
  const key = `${client.name} ${hosted}`;
  if (!references.has(key)) references.set(key, (await recordThrough(client, { hosted })).report);
  return references.get(key);
}

/** Where a report names the version of its one catalogue, which is a hash of the definitions that were seen. */
export const VERSION = ["catalogues.0.version", "labelled.by.catalogue.0.name", "assumed.by.catalogue.0.name"];

/** A copy without the fields at these paths. It throws for a path that leads nowhere, so no list of them goes stale. */
export function without(report, paths) {
  const copy = structuredClone(report);
  for (const path of paths) {
    const keys = path.split(".");
    const last = keys.pop();
    const holder = keys.reduce((value, key) => value[key], copy);
    if (!(last in holder)) throw new Error(`the report has no ${path}`);
    Reflect.deleteProperty(holder, last);
  }
  return copy;
}
