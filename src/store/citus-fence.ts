/**
 * Citus commits on one worker after another, and has no snapshot that spans them. So a distributed store has fences:
 * tables with one row on each shard, which every write counts up. A reader that finds all rows equal has the same
 * writes on every worker, and a writer waits at a row whose last write is not yet committed there.
 */

/** Citus keeps tables together only if their shard keys have the same type, so each type has its fence. */
export const KEY_TYPES = ["integer", "bigint", "text"] as const;

export function fenceOf(type: string): string {
  return `toolsight_fence_${type}`;
}

const FENCES = KEY_TYPES.map(fenceOf);

/** A dump has the fences too. Restored on a server without Citus, they are left alone. */
export const IS_FENCED = `to_regclass('${fenceOf("text")}') is not null and to_regclass('pg_dist_shard') is not null`;

/** Several connections to a worker would have a snapshot each. */
export const ONE_CONNECTION_EACH = "set local citus.multi_shard_modify_mode = sequential";

/** The write lock is the coordinator's alone. */
export const NOT_THE_COORDINATOR = "this is a Citus worker; give the URL of the coordinator";

/**
 * Asked in each transaction, since a store may be distributed under running processes. Distributing waits for the lock,
 * so no transaction begins on local tables and ends on distributed ones.
 */
const ifDistributed = (statements: string): string =>
  `if to_regclass('toolsight_migrations') is not null then lock table toolsight_migrations in access share mode; end if;
  if ${IS_FENCED} then
    if not citus_is_coordinator() then raise exception '${NOT_THE_COORDINATOR}'; end if;
    ${ONE_CONNECTION_EACH};
    ${statements}
  end if;`;

export const FENCE_WRITE = `do $$ begin
  ${ifDistributed(FENCES.map((fence) => `update ${fence} set writes = writes + 1;`).join(" "))}
end $$`;

export const FENCE_READ = `do $$ declare seen bigint[]; begin
  ${ifDistributed(`
    ${FENCES.map((fence) => `select seen || array[min(writes), max(writes)] into seen from ${fence};`).join(" ")}
    if seen[1] <> any(seen) then
      raise serialization_failure using message =
        'a write is committed on only some Citus workers so far; Citus completes it once all of them are up';
    end if;`)}
end $$`;
