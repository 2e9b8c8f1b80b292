import { describe, expect, it, onTestFinished } from "vitest";
import { Database } from "../../src/store/database.js";
import { postgresEngine } from "../../src/store/postgres.js";
import { POSTGRES_URL, STORES } from "../support/stores.js";

describe.runIf(POSTGRES_URL)("a list in a statement to PostgreSQL", () => {
  it("is one parameter, whose items stay text whatever an array's syntax makes of them", async () => {
    const database = await Database.open(await postgresEngine(await STORES[1].create()));
    onTestFinished(() => database.close());
    const wanted = ["NULL", "", "a,b", "{c}", 'd","e', "f\\", '\\"', " g ", "'); --", "é😀"];
    const rows = [...wanted, "a", "b", "c", "d", "e", "f", "g"].map((hash) => ({ hash, body: "" }));
    await database.write((db) => db.insertInto("toolsight_definitions").values(rows).execute());

    await database.read(async (db) => {
      const query = db.selectFrom("toolsight_definitions").select("hash").where("hash", "in", wanted);
      expect(query.compile().parameters).toEqual([wanted]);
      expect((await query.execute()).map(({ hash }) => hash).sort()).toEqual(wanted.toSorted());
    });
  });
});
