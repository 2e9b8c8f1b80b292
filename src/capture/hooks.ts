import type { CallTool, SearchTool } from "../providers/roles.js";
import type { Health } from "../support/health.js";

export interface Hooks {
  searchTools: readonly (string | SearchTool)[];
  callTools?: readonly (string | CallTool)[];
}

/** A hook that throws is counted and warned of, and the usual shapes are tried in its place. */
export function guardedHooks({ searchTools, callTools = [] }: Hooks, health: Health): Hooks {
  const guarded =
    <T>(name: string, hook: (value: unknown) => T | undefined) =>
    (value: unknown): T | undefined => {
      try {
        const result = hook(value);
        if (!(result instanceof Promise)) return result;
        result.catch(() => undefined);
      } catch {
        // Its message may quote the text that it was given.
      }
      health.callbackErrors++;
      health.warn(`hook ${name}`, `the hook for ${name} threw or returned a promise, so the usual shapes were tried`);
      return undefined;
    };
  return {
    searchTools: searchTools.map((each) =>
      typeof each === "string" ? each : { name: each.name, results: guarded(each.name, each.results) },
    ),
    callTools: callTools.map((each) =>
      typeof each === "string" ? each : { name: each.name, tool: guarded(each.name, each.tool) },
    ),
  };
}
