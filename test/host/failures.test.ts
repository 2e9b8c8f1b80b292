import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { ANTHROPIC, mockProvider, recorded, succeeded } from "../support/mock-provider.js";
import { newBuiltSight, newSight, sample } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";

async function agentOf(sight) {
  const client = sight.wrap(ANTHROPIC.client((await mockProvider()).url));
  return async (times) => {
    for (let index = 0; index < times; index++) {
      expect((await client.messages.create(ANTHROPIC.request)).stop_reason).toBe("tool_use");
    }
  };
}

function connect(path) {
  const sqlite = process.getBuiltinModule("node:sqlite") ?? createRequire(import.meta.url)("@photostructure/sqlite");
  const database = new sqlite.DatabaseSync(path);
  onTestFinished(() => database.close());
  return database;
}

describe("model calls succeed, with one warning,", () => {
  it("while the store cannot be opened, and what the queue held is stored once it can", async () => {
    const obstacle = join(tempFolder(), "data");
    writeFileSync(obstacle, "");
    const sight = newBuiltSight({ store: join(obstacle, "toolsight.db"), queue: { maxExchanges: 3 } });
    const ask = await agentOf(sight);
    await expect(sight.ready()).rejects.toThrow("cannot open the store");
    await ask(5);
    await sight.flush();
    const metrics = await sight.metrics();
    expect([sample(metrics, "toolsight_store_up"), sample(metrics, "toolsight_queue_exchanges")]).toEqual([0, 3]);

    rmSync(obstacle);
    await sight.ready();
    expect(await recorded(sight)).toEqual({ ...succeeded(3), dropped: { queue_full: 2 } });
    expect(sight.warnings).toEqual([expect.stringContaining("cannot open the store")]);
  });

  it("while the database server hangs up, and its password is not shown", async () => {
    const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    const sight = newBuiltSight({ store: `postgres://app:hunter2@127.0.0.1:${server.address().port}/db` });
    await (await agentOf(sight))(3);
    await sight.close();
    expect((await recorded(sight)).dropped).toEqual({ store_error: 3 });
    expect(sight.warnings).toEqual([expect.not.stringContaining("hunter2")]);
  });

  it.each([
    [
      "full",
      "create trigger no_room before insert on toolsight_exchanges begin select raise(abort, 'disk is full'); end",
      "drop trigger no_room",
    ],
    ["locked", "begin immediate", "rollback"],
  ])("while the store is %s, and nothing is lost", async (state, begin, end) => {
    const store = join(tempFolder(), "toolsight.db");
    const sight = newBuiltSight({ store });
    const ask = await agentOf(sight);
    await sight.ready();
    const other = connect(store);
    other.exec(begin);
    await ask(2);
    await sight.flush();
    await ask(2);

    other.exec(end);
    await expect.poll(() => recorded(sight), { timeout: 60_000 }).toEqual(succeeded(4));
    expect(sight.warnings).toEqual([expect.stringContaining(state)]);
  });

  it.each([
    [
      "throws",
      (text) => {
        throw new Error(`cannot clean ${text}`);
      },
    ],
    ["rejects", (text) => Promise.reject(new Error(`cannot clean ${text}`))],
    ["returns nothing", () => undefined],
  ])("while the redact hook %s, and the turns are kept without their text", async (_title, broken) => {
    let hook = broken;
    const sight = newSight({ captureText: true, redact: (text) => hook(text) });
    const ask = await agentOf(sight);
    await ask(2);
    await sight.flush();
    hook = (text) => text;
    await ask(1);
    expect((await sight.turns()).items.map(({ text }) => text)).toEqual(["Where is it sunny?", undefined, undefined]);
    expect(sight.warnings).toEqual([expect.not.stringContaining("sunny")]);
    expect(sample(await sight.metrics(), "toolsight_callback_errors_total")).toBe(4);
  });

  it.each([
    [
      "throws",
      () => {
        throw new Error("no logger");
      },
    ],
    ["rejects", () => Promise.reject(new Error("no logger"))],
  ])("when onWarning itself %s", async (_title, onWarning) => {
    const sight = newSight({ onWarning, queue: { maxBytes: 1 } });
    await (await agentOf(sight))(3);
    expect((await recorded(sight)).dropped).toEqual({ queue_full: 3 });
    expect(sample(await sight.metrics(), "toolsight_callback_errors_total")).toBe(1);
  });
});
