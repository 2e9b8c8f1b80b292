import { readFileSync } from "node:fs";
import { sharedPath } from "./shared.js";

export const load = (file) => JSON.parse(readFileSync(sharedPath(`recordings/${file}`), "utf8"));

/** A function may be called with its own name as its namespace, which the recordings keep and we do not. */
const tool = ({ name, server }) => (server && server !== name ? { name, server } : { name });
const tools = (names, scopes = []) => names.map((name, index) => tool({ name, server: scopes[index] }));

export const seenIn = ({ turns, signals }) => ({
  searches: turns.flatMap((turn) => turn.searches).map(({ query, results }) => ({ query, results: results.map(tool) })),
  calls: turns.flatMap((turn) => turn.calls).map(tool),
  builtinCalls: turns.flatMap((turn) => turn.builtinCalls).map(({ name }) => name),
  errors: Object.entries(signals.failures).flatMap(([cause, count]) => Array(count).fill(cause)),
});

export function expectedOf({ exchanges }) {
  const recorded = (read) => exchanges.flatMap(({ expected }) => read(expected) ?? []);
  return {
    searches: recorded(({ searches }) =>
      searches.map(({ query, results, resultScopes }) => ({
        query: query ?? undefined,
        results: tools(results, resultScopes),
      })),
    ),
    calls: recorded(({ calls, callScopes }) => tools(calls, callScopes)),
    builtinCalls: recorded(({ builtinCalls }) => builtinCalls),
    errors: recorded(({ error }) => error),
  };
}
