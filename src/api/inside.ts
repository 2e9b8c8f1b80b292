import type { RunTask } from "../store/tasks.js";
import { InvalidInputError } from "../support/errors.js";
import type { Service } from "./intake/service.js";
import type { Toolsight } from "./toolsight.js";

/** What our own page and collector need of a toolsight, beyond its public methods. */
export interface Inside {
  /** Runs a task on a store that knows all that was seen before the call. */
  run: RunTask;
  now: () => number;
  service: Service;
}

/** In the global registry, because the page and the toolsight may come from two copies of this package. */
const INSIDE = Symbol.for("toolsight.inside");

export function withInside(sight: Toolsight, inside: Inside): Toolsight {
  return Object.assign(sight, { [INSIDE]: inside });
}

/** Absent in an app's stand-in for a toolsight, which the routes for reports and labels can still serve. */
export function serviceOf(sight: Toolsight & { [INSIDE]?: Inside }): Service | undefined {
  return sight[INSIDE]?.service;
}

export function insideOf(sight: Toolsight & { [INSIDE]?: Inside }): Inside {
  const inside = sight[INSIDE];
  if (!inside) throw new InvalidInputError("the page and the collector take what createToolsight() returned");
  return inside;
}
