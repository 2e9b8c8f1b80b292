// A newer version that migrates a SQLite file, and is killed before it can copy its log into the file.
import { Database } from "../../../dist/src/store/database.js";
import { sqliteEngine } from "../../../dist/src/store/sqlite.js";

const database = Database.asItIs(await sqliteEngine(process.argv[2], []));
await database.write((db) => db.insertInto("toolsight_migrations").values({ name: "9999-future" }).execute());
process.kill(process.pid, "SIGKILL");
