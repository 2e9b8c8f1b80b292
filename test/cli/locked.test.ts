import { expect, it, onTestFinished } from "vitest";
import { Database } from "../../src/store/database.js";
import { sqliteEngine } from "../../src/store/sqlite.js";
import { run } from "../support/command.js";
import { STORES } from "../support/stores.js";
import { fileOf } from "../transfer/harness.js";

it("a command waits for a store that is locked, and then says so", async () => {
  const store = await STORES[0].create();
  const database = await Database.open(await sqliteEngine(store, []));
  onTestFinished(() => database.close());
  const labels = fileOf('{"reference":"a","expected":["send"]}\n');

  const ended = await database.write(() => run(["import", labels, "--store", store]));
  expect(ended).toMatchObject({ code: 1, stderr: expect.stringContaining("database is locked") });
});
