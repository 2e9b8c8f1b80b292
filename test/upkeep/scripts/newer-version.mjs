// A newer version that migrates a SQLite file. If it is "killed", that is before it can copy its log into the file.
import { Database } from "../../../dist/src/store/database.js";
import { sqliteEngine } from "../../../dist/src/store/sqlite.js";

const [store, ending] = process.argv.slice(2);
const database = Database.asItIs(await sqliteEngine(store, []));
await database.write((db) => db.insertInto("toolsight_migrations").values({ name: "9999-future" }).execute());
if (ending === "killed") process.kill(process.pid, "SIGKILL");
await database.execute(ending === "closed" ? "pragma wal_checkpoint(truncate)" : "pragma journal_mode = delete");
await database.close();
