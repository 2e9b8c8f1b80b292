import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { collector, gateway } from "../collector/helpers.js";
import { runNode } from "../host/run.js";
import { start } from "../support/command.js";
import { ANTHROPIC, mockProvider } from "../support/mock-provider.js";
import { newSight } from "../support/sight.js";
import { STORES, tempFolder } from "../support/stores.js";
import { contentOf, hangUp, newFleet, terms, termsOf, total, until } from "./fleet.js";

async function outage(store = ":memory:") {
  const behind = await collector({ store });
  const gate = await gateway(behind.url);
  gate.script = hangUp;
  return { gate, behind: behind.sight, options: { store: gate.url, spool: tempFolder() } };
}

describe.each(STORES)("a spool before $name", ({ create }) => {
  it("outlives close() and kill -9, and four processes that share it count each exchange once", async () => {
    const store = await create();
    const { gate, options } = await outage(store);
    const fleet = await newFleet();
    const [closed, killed, ...others] = [0, 1, 2, 3].map(() => fleet.add(options));
    await fleet.start();
    await until(async () => (await fleet.terms()).spooled > 20);
    await Promise.all([closed.stop().then(closed.close), killed.stop()]);
    await until(async () => (await terms(killed)).queued === 0);
    const gone = [await terms(closed), await terms(killed)];
    await Promise.all([closed.kill(), killed.kill()]);

    const heir = fleet.add(options);
    gate.script = undefined;
    await until(async () => (await terms(heir)).unspooled + (await terms(others[0])).stored > 0);
    await Promise.all(others.map((agent) => agent.stop()));
    const living = [heir, ...others];
    const end = await until(async () => {
      await Promise.all(living.map((agent) => agent.flush()));
      const now = total([...gone, ...(await Promise.all(living.map(terms)))]);
      return now.queued === 0 && now.spooled === now.unspooled && readdirSync(options.spool).length === 0 && now;
    });
    const made = fleet.provider.calls.length;
    expect([end.offered, end.stored + end.duplicate, end.dropped, end.spoolErrors]).toEqual([made, made, 0, 0]);
    expect(await contentOf(store)).toMatchObject({ exchanges: made, turns: made / 2 });
  });
});

describe("a spool", () => {
  it("whose writer is killed in mid-write gives the next process all that was counted as spooled", async () => {
    const { gate, options } = await outage();
    const agent = (await newFleet()).add({ ...options, labels: true });
    await agent.start();
    const { spooled } = await until(async () => {
      const now = await terms(agent);
      return now.spooled >= 20 && now;
    });
    void agent.flush().catch(() => undefined);
    await agent.kill();
    gate.script = undefined;
    const heir = newSight(options);
    await until(async () => (await heir.flush(), !readdirSync(options.spool).some((name) => name.includes(".batch"))));
    await heir.close();
    const { stored, dropped } = await terms(heir);
    expect([stored >= spooled, dropped]).toEqual([true, 0]);
  });

  it("lets the proxy start in an outage, and the next proxy sends what it left", async () => {
    const [{ gate, behind, options }, provider] = [await outage(), await mockProvider()];
    const proxy = async () => {
      const env = { TOOLSIGHT_SPOOL: options.spool };
      const args = ["proxy", "--store", gate.url, "--port", "0", "--upstream", provider.url, "--spool-max-mb", "1"];
      const command = start(args, { env });
      return { ...command, url: (await command.until(/^Serving (http:\S+): /m))[1] };
    };
    const first = await proxy();
    await ANTHROPIC.client(first.url).messages.create(ANTHROPIC.request);
    first.child.kill("SIGTERM");
    expect(await first.ended).toMatchObject({ code: 0, stderr: expect.stringContaining("no answer") });
    gate.script = undefined;
    const { url } = await proxy();
    await until(async () => termsOf(await (await fetch(`${url}/metrics`)).text()).stored === 1);
    expect((await behind.report()).turns).toBe(1);
  });

  it("has its code loaded only where its folder holds something", async () => {
    const { options } = await outage();
    const isLoaded = async () => {
      const log = join(tempFolder(), "log");
      const script = fileURLToPath(new URL("scripts/idle.mjs", import.meta.url));
      expect((await runNode([script, JSON.stringify(options), log])).ended).toBe(0);
      return /packed\/spool-|node:zlib|node:fs\/promises/.test(readFileSync(log, "utf8"));
    };
    expect(await isLoaded()).toBe(false);
    const agent = (await newFleet()).add(options);
    await agent.turns(1).then(agent.close);
    expect(await isLoaded()).toBe(true);
  });
});
