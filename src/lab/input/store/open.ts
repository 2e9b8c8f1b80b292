import { readTurnsQuery } from "../../../api/input.js";
import { inspect } from "../../../store/inspect.js";
import { DEFAULT_STORE, describe, locate } from "../../../store/location.js";
import type { Selection } from "../../../store/store.js";
import type { Workspace } from "../../../store/workspace.js";
import { InvalidInputError, messageOf } from "../../../support/errors.js";
import type { StoreOptions } from "../options.js";

/** Reads the store as it stands: nothing is created or changed. */
export async function readStore<T extends object>(
  { store = DEFAULT_STORE, agent, from, to }: StoreOptions,
  work: (workspace: Workspace, selection: Selection) => Promise<T>,
): Promise<T> {
  const selection = readTurnsQuery({ agent, from, to });
  const location = locate(store);
  const name = describe(location);
  const result = await inspect(location, (workspace, migrations) => {
    // Turns are found by their tags. A store from before packing is read through a copy, which hashes them.
    const needed = migrations.has("0004-compact") ? "0006-hashed-tags" : "0003-reviews";
    if (migrations.has(needed)) return work(workspace, selection);
    throw new InvalidInputError(`the store at ${name} is of an earlier version: run toolsight report on it once`);
  }).catch((error: unknown) => {
    if (error instanceof InvalidInputError) throw error;
    throw new Error(`cannot read the store at ${name}: ${messageOf(error)}`);
  });
  if (result) return result;
  throw new InvalidInputError(`there is no store at ${name}. Name one with --store, or try: toolsight demo`);
}
