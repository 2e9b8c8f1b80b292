import { sql } from "kysely";
import { importCommonJs } from "../support/bundle.js";
import { distributeTheRest, dropLocalRows } from "./citus.js";
import { FENCE_READ, FENCE_WRITE } from "./citus-fence.js";
import type { Engine } from "./database.js";
import { ArrayDialect } from "./postgres-dialect.js";

/** Any fixed number would do; this one spells "tool". */
const WRITE_LOCK = 0x74_6f_6f_6c;
const BIGINT = 20;
const NUMERIC = 1700;
/** A read that met half a write on Citus, and a deadlock, which a change of tables can have with a reader. */
const TRY_AGAIN = new Set<unknown>(["40001", "40P01"]);
/** At the default cost, a batch's keys are sought by reading all of a table of up to 100,000 rows. */
const BY_INDEX = "set local random_page_cost = 1.1";

/** `patient`: a statement may take any time, as one that copies a table does. */
export async function postgresEngine(url: string, { patient = false } = {}): Promise<Engine> {
  const { default: pg } = await importCommonJs(() => import("pg"));
  // Our own parsers, because the global ones belong to the host. No count or time of ours passes 2^53.
  const types = new pg.TypeOverrides();
  for (const type of [BIGINT, NUMERIC]) types.setTypeParser(type, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    max: 2,
    connectionTimeoutMillis: 5000,
    query_timeout: patient ? undefined : 60_000,
    keepAlive: true,
    allowExitOnIdle: true,
    application_name: "toolsight",
  });
  // A lost connection also fails its query, which is where it is reported. Unheard, it would end the process.
  pool.on("error", () => undefined);
  pool.on("connect", (client) => client.on("error", () => undefined));

  return {
    dialect: new ArrayDialect({ pool }),
    setUp: [],
    findStore: "select 1 where to_regclass('toolsight_migrations') is not null",
    beginRead: [`begin isolation level repeatable read read only; ${FENCE_READ}`],
    beginWrite: [
      // The time-out frees the lock if its holder is frozen, as serverless functions are between requests.
      `begin isolation level read committed; set local idle_in_transaction_session_timeout = '30s'; ${BY_INDEX}`,
      `select pg_advisory_xact_lock(${WRITE_LOCK}, hashtext(current_schema())); ${FENCE_WRITE}`,
    ],
    isBusy: (error) => error instanceof pg.DatabaseError && TRY_AGAIN.has(error.code),
    afterMigrating: async (db) => dropLocalRows(db, await distributeTheRest(db)),
    keyedTable: sql``,
    bytes: "bytea",
    rowsLiveInIndex: false,
    shards: 16,
  };
}
